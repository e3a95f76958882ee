package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
)

func (a *app) list() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the batches, newest first",
		Example: "  redraft list\n  redraft list --json | jq -r 'select(.state == \"paused\") | .id'",
		Args:    arguments(),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, _ []string) error {
			listed := 0
			for batch, err := range client.List(ctx, redraft.ListOptions{}) {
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
			if listed == 0 && !asJSON {
				a.err.Printf("There are no batches yet. Start one with: redraft run \"...\"\n")
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each batch as a line of JSON")
	return cmd
}
