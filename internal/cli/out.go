package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/spf13/pflag"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/internal/export"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/submit"
	"github.com/redraft/redraft/tasks"
)

// outFlags are for writing results as files.
type outFlags struct {
	dir, table string
	force      bool
	// drafts has dir receive the drafts of held and rejected jobs too.
	drafts bool
}

func (f *outFlags) addFlags(flags *pflag.FlagSet) {
	flags.Var(pathFlag(&f.dir), "out", "write each approved or completed output to a file in `DIR`")
	flags.Var(pathFlag(&f.table), "table", "write each row with its results to this `FILE`, as .xlsx or .csv")
	flags.BoolVar(&f.force, "force", false, "let --out replace files that hold something else, and --table a workbook of your own")
}

// preflight finds out, before anything is paid for, whether a new batch's files could be written.
func (f *outFlags) preflight(submission tasks.Submission) error {
	if err := export.TableFile(f.table).Fits(submission); err != nil {
		return err
	}
	if f.dir == "" {
		return nil
	}
	dir, err := export.NewDir(f.dir, f.force, planned(submit.Tasks(submission), plannedTask))
	if err != nil {
		return err
	}
	return dir.Preflight()
}

// checkWritable checks that --out and --table can be written. Unlike preflight it accepts files that exist, since an
// earlier run of the same batch may have written them.
func (f *outFlags) checkWritable() error {
	if err := f.checkTableWritable(); err != nil || f.dir == "" {
		return err
	}
	dir, err := export.NewDir(f.dir, f.force, func(func(export.Planned, error) bool) {})
	if err == nil {
		err = dir.Preflight()
	}
	return fault.Invalid(err)
}

// writeFiles does what --out and --table ask for. A failure of one does not stop the other.
func (a *app) writeFiles(ctx context.Context, client *redraft.Client, id string, flags outFlags) (err error) {
	if flags.dir != "" {
		err = a.writeOutputs(ctx, client, id, flags)
	}
	if flags.table != "" {
		err = errors.Join(err, a.writeTable(ctx, client, id, flags.table))
	}
	return err
}

// writeOutputs writes the files of a batch or of one job. A file's path depends on the whole batch.
func (a *app) writeOutputs(ctx context.Context, client *redraft.Client, id string, flags outFlags) error {
	batch, err := client.Batch(ctx, id)
	if err != nil {
		return err
	}
	id = pinned(id, batch)
	all := planned(client.Results(ctx, batch.ID, redraft.Filter{}), plannedJob)
	dir, err := export.NewDir(flags.dir, flags.force, all)
	if err != nil {
		return err
	}
	dir.Drafts = flags.drafts
	written, err := dir.Write(client.Results(ctx, id, redraft.Filter{}))
	note := ""
	if written.Unreviewed > 0 {
		note = fmt.Sprintf(", %d of them unreviewed", written.Unreviewed)
	}
	if written.Drafts > 0 {
		note += fmt.Sprintf(", %d of them not approved", written.Drafts)
	}
	a.err.Printf("Wrote %s to %s%s\n", display.Count(written.Files, "file"), display.Clean(flags.dir), note)
	if err != nil {
		return fmt.Errorf("%w\nThe results are stored; write them again with: redraft results %s --out DIR", err, id)
	}
	return nil
}

func plannedTask(n int, task tasks.Spec) export.Planned {
	return export.Planned{N: n, OutputFile: task.OutputFile, JSON: len(task.OutputSchema) > 0}
}

func plannedJob(n int, job tasks.Job) export.Planned {
	return export.Planned{N: n, OutputFile: job.OutputFile, JSON: len(job.OutputSchema) > 0}
}

// planned numbers all the jobs of a batch, or their tasks.
func planned[T any](jobs iter.Seq2[T, error], plan func(int, T) export.Planned) iter.Seq2[export.Planned, error] {
	return func(yield func(export.Planned, error) bool) {
		n := 0
		for job, err := range jobs {
			if n++; !yield(plan(n, job), err) {
				return
			}
		}
	}
}
