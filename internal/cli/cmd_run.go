package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/tasks"
)

func (a *app) run() *cobra.Command {
	var input inputFlags
	var flags followFlags
	cmd := &cobra.Command{
		Use:   "run (TASK | -f FILE)",
		Short: "Submit tasks, wait for them and print the results",
		Long: `Submit tasks, wait for them and print the results. In local mode this process does
the work; on Redis the fleet does.

One task prints its output bare, and only if it was approved or completed. More
print a table. A flag is the default for tasks that do not set that field.

After Ctrl-C, calls in flight are finished and stored; a second Ctrl-C exits at
once. In local mode, running the same command again goes on where it stopped.`,
		Annotations: map[string]string{groupsFlags: "yes", epilogue: exitCodesHelp},
		Example: `  redraft run "Write a Python CPF validator." --criteria "Docstring, edge cases"
  redraft run -f tasks.yaml --budget 5
  redraft run "Describe {{name}}." --rows products.csv --out descriptions/
  redraft run "Describe {{name}}." --rows products.xlsx --table described.xlsx`,
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			if err := flags.checkTableIsNoInput(input.file, input.rows); err != nil {
				return err
			}
			loaded, err := a.loadInput(ctx, &input, args)
			if err != nil {
				return err
			}
			defer loaded.Close()
			submission := loaded.Submission
			if flags.applyChanges && submission.Workspace == "" {
				return fault.Invalidf("--apply needs a project to write into; name it with --workspace DIR, or write the results with --out DIR")
			}
			if input.dryRun {
				if err := flags.checkTableWritable(); err != nil {
					return err
				}
				return a.dryRun(client, submission)
			}
			if err := flags.checkWritable(); err != nil { // A batch that is resumed gets no preflight.
				return err
			}
			submission.Continue = true
			batch, err := a.withProgress(ctx, func(progress func(tasks.Batch)) (tasks.Batch, error) {
				confirm := func() error { return flags.preflight(submission) }
				return client.RunBatch(ctx, submission, redraft.RunOptions{Confirm: confirm, TryingCheck: a.sayTrying, Progress: progress})
			})
			return a.applyOrPrint(ctx, client, batch.ID, batch, err, &flags)
		}, flags.configure),
	}
	input.addTo(cmd)
	flags.addFlags(cmd.Flags())
	return cmd
}

func (a *app) sayTrying(check string) {
	a.err.Printf("Trying a check on the untouched project: %s\n", display.Line(check, 60))
}
