package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

func (a *app) approve() *cobra.Command {
	options := redraft.JudgeOptions{Approved: true}
	var file string
	var edit, all bool
	cmd := &cobra.Command{
		Use:   "approve JOB",
		Short: "Approve a held job, as it is or with your own text",
		Long: `Approve a job that require_approval has held for a person.

With --file or --edit, approve a held or rejected job with your own text. No model
is called, but the schema and the check still run. If one fails, the job is held.`,
		Example: `  redraft status $id.3
  redraft approve $id.3 --digest 9f86d081884c
  redraft approve $id.3 --edit
  redraft approve $id --all`,
		Args: arguments("the id of a job"),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			switch {
			case all:
				return a.approveAll(ctx, client, args[0])
			case edit:
				return a.approveInEditor(ctx, client, args[0], options)
			case file != "":
				return a.approveFile(ctx, client, args[0], file, options)
			}
			if err := client.Judge(ctx, args[0], options); err != nil {
				if errors.Is(err, redraft.ErrInvalid) && !present.IsJob(args[0]) {
					return fmt.Errorf("%w; --all approves every held job of a batch", err)
				}
				return err
			}
			a.confirmVerdict(ctx, client, args[0], "Approved.")
			return nil
		}),
	}
	cmd.Flags().Var(pathFlag(&file), "file", "approve the job with the text of this `FILE`; - is stdin")
	cmd.Flags().BoolVar(&edit, "edit", false, "open the draft in $VISUAL or $EDITOR, and approve what you save")
	cmd.Flags().BoolVar(&all, "all", false, "given a batch, approve every job that is held now")
	addSeenFlags(cmd, &options)
	cmd.MarkFlagsMutuallyExclusive("all", "edit", "file")
	cmd.MarkFlagsMutuallyExclusive("all", "digest")
	cmd.MarkFlagsMutuallyExclusive("all", "attempt")
	return cmd
}

func (a *app) approveAll(ctx context.Context, client *redraft.Client, id string) error {
	batch, err := client.Batch(ctx, id)
	if err != nil {
		return err
	}
	held, err := client.Held(ctx, pinned(id, batch))
	if err != nil {
		return err
	}
	approvals, err := client.ApproveAll(ctx, batch.ID, held)
	if err != nil {
		return fmt.Errorf("stopped after %s: %w", display.Count(approvals.Approved, "approval"), err)
	}
	for _, refusal := range approvals.Refused {
		a.err.Printf("Not approved: %s\n", display.Clean(refusal.Reason))
	}
	a.confirmVerdict(ctx, client, batch.ID, fmt.Sprintf("Approved %d of %s.", approvals.Approved, display.Count(len(held), "held job")))
	if len(approvals.Refused) > 0 {
		return exit(exitError)
	}
	return nil
}

// addSeenFlags adds the flags that name the draft which a verdict is for.
func addSeenFlags(cmd *cobra.Command, options *redraft.JudgeOptions) {
	digest := nonEmptyFlag(&options.Digest, "HEX", "the digest is empty; copy it from: redraft status JOB")
	cmd.Flags().Var(digest, "digest", "the digest of the draft that you read; refuse if another text is held")
	cmd.Flags().Var(countFlag(&options.Attempt), "attempt", "the attempt that you read; refuse if a newer draft exists")
}

// confirmVerdict confirms a verdict, and says what the batch needs next.
func (a *app) confirmVerdict(ctx context.Context, client *redraft.Client, job, done string) {
	batch, err := client.Batch(ctx, job)
	switch {
	case err != nil: // The verdict is stored, and an error now would say that it is not.
	case batch.ReasonCode == tasks.ReasonApproval:
		done += " " + string(batch.Reason) + "."
	case batch.Ended() < batch.Total && len(batch.Processes) == 0:
		done += " Go on with: redraft resume " + batch.ID
	}
	a.err.Printf("%s\n", done)
}
