package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
)

func (a *app) enqueue() *cobra.Command {
	var input inputFlags
	cmd := &cobra.Command{
		Use:   "enqueue (TASK | -f FILE)",
		Short: "Submit tasks and print the batch's id",
		Long: `Submit tasks, print the batch's id alone on stdout, and return. The whole input is
validated first, and all of it is stored or none. It needs no model credentials:
a worker and a reviewer do the work.`,
		Annotations: map[string]string{groupsFlags: "yes"},
		Example: `  id=$(redraft enqueue -f tasks.yaml)
  redraft status $id --wait
  redraft enqueue -f nightly.yaml --key "nightly-$(date +%F)"`,
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			loaded, err := a.loadInput(ctx, &input, args)
			if err != nil {
				return err
			}
			defer loaded.Close()
			if input.dryRun {
				return a.dryRun(client, loaded.Submission)
			}
			batch, err := client.Enqueue(ctx, loaded.Submission)
			if err != nil {
				return err
			}
			if batch.Existing {
				a.err.Printf("The key was used before, so this is that batch.\n")
			}
			if batch.Reason != "" {
				a.err.Warn(string(batch.Reason))
			}
			return a.out.Text(batch.ID)
		}),
	}
	input.addTo(cmd)
	return cmd
}
