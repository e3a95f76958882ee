package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/tasks"
)

func (a *app) list() *cobra.Command {
	var asJSON bool
	var labels tasks.Labels
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the batches, newest first",
		Example: "  redraft list\n  redraft list --label team=shop\n  redraft list --json | jq -r 'select(.state == \"paused\") | .id'",
		Args:    arguments(),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, _ []string) error {
			listed := 0
			for batch, err := range client.List(ctx, redraft.ListOptions{Labels: &labels}) {
				if listed++; err == nil && listed == 1 && !asJSON {
					display.ListHeader(a.out)
				}
				if err == nil {
					err = show(a.out, batch, asJSON, display.ListRow)
				}
				if err != nil {
					return err
				}
			}
			switch {
			case listed > 0 || asJSON:
			case len(labels) > 0:
				a.err.Printf("No batch has all of these labels.\n")
			default:
				a.err.Printf("There are no batches yet. Start one with: redraft run \"...\"\n")
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each batch as a line of JSON")
	cmd.Flags().Func("label", "only the batches with this `KEY=VALUE`; repeat it to ask for several at once", addLabelTo(&labels))
	return cmd
}
