package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
)

func (a *app) apply() *cobra.Command {
	var options redraft.ApplyOptions
	cmd := &cobra.Command{
		Use:   "apply ID",
		Short: "Write a batch's changes into its project",
		Long: `Write the changes of the approved and completed jobs into the batch's workspace. They
are merged with each other and with what the folder holds, and the final check runs
on a copy first. A job that conflicts or makes that check fail is left out whole and
named, and the exit code is 3.

To apply twice changes nothing. No commit is made.`,
		Example: "  redraft apply last\n  redraft apply $id --dry-run > changes.patch\n  redraft apply $id --send-back",
		Args:    arguments("the id of a batch or job"),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			batch, err := client.Batch(ctx, args[0])
			if err != nil {
				return err
			}
			id := pinned(args[0], batch)
			result, err := a.applyOnce(ctx, client, id, options)
			if err != nil {
				return err
			}
			if result.Unfinished+result.Unsuccessful > 0 {
				a.err.Printf("No result to apply: %d unfinished, %d rejected, failed, skipped or cancelled\n", result.Unfinished, result.Unsuccessful)
			}
			switch {
			case len(result.LeftOut) == 0:
				return nil
			case anySentBack(result) && options.To == "":
				a.err.Printf("Go on with: redraft resume %s --apply\n", batch.ID)
			case anySentBack(result):
				a.err.Printf("Go on with: redraft resume %s, and then apply again\n", batch.ID)
			case !options.SendBack && result.CheckFailure == "":
				a.err.Printf("With --send-back, a job that conflicts or fails the check gets another attempt.\n")
			}
			return exit(exitUnsuccessful)
		}),
	}
	flags := cmd.Flags()
	flags.Var(pathFlag(&options.To), "to", "write into `DIR` in place of the workspace")
	flags.BoolVar(&options.DryRun, "dry-run", false, "write nothing, and print a patch for git apply")
	flags.BoolVar(&options.Again, "again", false, "put back changes that were applied and then undone")
	flags.BoolVar(&options.SendBack, "send-back", false, "give each job that is left out one more attempt, from the folder as it stands")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "send-back")
	return cmd
}
