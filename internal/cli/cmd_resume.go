package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
)

func (a *app) resume() *cobra.Command {
	var budget float64
	var flags followFlags
	cmd := &cobra.Command{
		Use:   "resume ID",
		Short: "Go on with an interrupted or paused batch",
		Long: `Go on with an interrupted or paused batch, then behave as "redraft run". A login,
key or model that was at fault is tried again at once. Nothing that was stored is
paid for again. After a trial, this does the rest of the batch.`,
		Example: "  redraft resume last\n  redraft resume $id --budget 20",
		Args:    arguments("the id of a batch"),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			return a.restartAndWait(ctx, client, args[0], &flags, func() error {
				return client.Resume(ctx, args[0], redraft.ResumeOptions{Budget: budget})
			})
		}, flags.configure),
	}
	cmd.Flags().Var(dollarsFlag(&budget), "budget", "the batch's new total, with what it has cost so far")
	flags.addFlags(cmd.Flags())
	return cmd
}
