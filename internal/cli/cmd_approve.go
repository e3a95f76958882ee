package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

func (a *app) approve() *cobra.Command {
	options := redraft.JudgeOptions{Approved: true}
	cmd := &cobra.Command{
		Use:     "approve JOB",
		Short:   "Approve a held job",
		Long:    "Approve a job that require_approval has held for a person.",
		Example: "  redraft status $id.3\n  redraft approve $id.3 --digest 9f86d081884c",
		Args:    arguments("the id of a job"),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			if err := client.Judge(ctx, args[0], options); err != nil {
				return err
			}
			a.judged(ctx, client, args[0], "Approved.")
			return nil
		}),
	}
	addSeenFlags(cmd, &options)
	return cmd
}

// addSeenFlags adds the flags that name the draft which a verdict is for.
func addSeenFlags(cmd *cobra.Command, options *redraft.JudgeOptions) {
	digest := checkedFlag[string]{&options.Digest, "HEX", func(text string) (string, error) {
		if text == "" { // An unset shell variable must not approve whichever draft is held.
			return "", errors.New("the digest is empty; copy it from: redraft status JOB")
		}
		return text, nil
	}}
	cmd.Flags().Var(digest, "digest", "the digest of the draft that you read; refuse if another text is held")
	cmd.Flags().Var(countFlag(&options.Attempt), "attempt", "the attempt that you read; refuse if a newer draft exists")
}

// judged confirms a verdict, and says what the batch needs next.
func (a *app) judged(ctx context.Context, client *redraft.Client, job, done string) {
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
