package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/export"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/tasks"
)

func (a *app) results() *cobra.Command {
	var format, state string
	var unreviewed bool
	var out outFlags
	cmd := &cobra.Command{
		Use:   "results ID",
		Short: "Print every job, in input order",
		Long: `Print every job as it stands, in input order. CSV keeps each job's row beside it.

With --out, write each approved or completed output to DIR/output_file, or to
DIR/N.txt (N.json with a schema) for a job with none. With --table, write the
whole batch as a table for people. With either, print the jobs only if --format
is given.`,
		Example: `  redraft results last | jq -r .final_output
  redraft results $id --format csv > results.csv
  redraft results $id --state rejected
  redraft results $id --out generated/
  redraft results $id --table results.xlsx`,
		Args: arguments("the id of a batch"),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			if out.drafts && out.dir == "" {
				return fault.Invalidf("--drafts needs --out DIR")
			}
			if err := out.checkTableWritable(); err != nil {
				return err
			}
			batch, err := client.Batch(ctx, args[0])
			if err != nil {
				return err
			}
			if batch.State != tasks.BatchFinished {
				a.err.Warn("the batch has not finished, so these are its results so far")
			}
			id := pinned(args[0], batch)
			err = a.writeFiles(ctx, client, id, out) // First, since a reader such as "head" may end this process.
			switch jobs := client.Results(ctx, id, redraft.Filter{State: tasks.State(state), Unreviewed: unreviewed}); {
			case format == "csv":
				err = errors.Join(err, export.CSV(a.out.Data(), batch, jobs))
			case format == "jsonl" || out.dir == "" && out.table == "":
				err = errors.Join(err, export.JSONL(a.out.Data(), jobs))
			}
			return err
		}),
	}
	cmd.Flags().Var(choiceFlag(&format, "jsonl", "csv"), "format", "how to print the jobs (default jsonl)")
	var states []string
	for _, each := range tasks.States() {
		states = append(states, string(each))
	}
	cmd.Flags().Var(choiceFlag(&state, states...), "state", "print only the jobs in this `STATE`")
	cmd.Flags().BoolVar(&unreviewed, "unreviewed", false, "print only the results that a spot check left out")
	cmd.Flags().BoolVar(&out.drafts, "drafts", false, "have --out also write the drafts of held and rejected jobs")
	out.addFlags(cmd.Flags())
	return cmd
}
