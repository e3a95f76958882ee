package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
)

func (a *app) reject() *cobra.Command {
	var options redraft.JudgeOptions
	cmd := &cobra.Command{
		Use:     "reject JOB --feedback TEXT",
		Short:   "Send a held job back with feedback",
		Long:    "Send a held job back to the worker with your feedback. It gets one more attempt.",
		Example: `  redraft reject $id.3 --feedback "Use British spelling."`,
		Args:    arguments("the id of a job"),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			if err := client.Judge(ctx, args[0], options); err != nil {
				return err
			}
			a.confirmVerdict(ctx, client, args[0], "Sent back to the worker.")
			return nil
		}),
	}
	cmd.Flags().StringVar(&options.Feedback, "feedback", "", "what the worker must change, as `TEXT`")
	addSeenFlags(cmd, &options)
	cobra.CheckErr(cmd.MarkFlagRequired("feedback"))
	return cmd
}
