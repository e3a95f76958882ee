package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

func (a *app) retry() *cobra.Command {
	var options redraft.RetryOptions
	var flags followFlags
	cmd := &cobra.Command{
		Use:   "retry ID",
		Short: "Run failed, skipped and cancelled jobs again",
		Long: `Run a batch's failed, skipped and cancelled jobs again, or one such job, each from
its last stored stage. Steps that used a retried step's output run again too.
Then behave as "redraft run".

With --feedback, send one job back to the worker, however it ended.`,
		Example: "  redraft retry last\n  redraft retry $id --rejected\n  redraft retry $id --unreviewed\n  redraft retry $id.7\n  redraft retry $id.7 --feedback 'Use British spelling.'",
		Args:    arguments("the id of a batch or job"),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			flags.laterSteps = options.Feedback != ""
			return a.restartAndWait(ctx, client, args[0], &flags, func() error {
				if batch, err := client.Batch(ctx, args[0]); err == nil && batch.Counts[tasks.Rejected] > 0 && !options.Rejected && options.Feedback == "" {
					a.err.Printf("Rejected jobs stay as they are; --rejected gives them new attempts.\n")
				}
				return client.Retry(ctx, args[0], options)
			})
		}, flags.configure),
	}
	cmd.Flags().BoolVar(&options.Rejected, "rejected", false, "also give rejected jobs a new set of attempts")
	cmd.Flags().BoolVar(&options.Unreviewed, "unreviewed", false, "also have the results that a spot check left out reviewed")
	feedback := nonEmptyFlag(&options.Feedback, "TEXT", "the feedback is empty; say what the worker must change")
	cmd.Flags().Var(feedback, "feedback", "send one ended job back with this feedback, and one more attempt")
	flags.addFlags(cmd.Flags())
	return cmd
}
