package cli

import (
	"context"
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
	dir   string
	force bool
}

func (f *outFlags) addFlags(flags *pflag.FlagSet) {
	flags.Var(pathFlag(&f.dir), "out", "write each approved or completed output to a file in `DIR`")
	flags.BoolVar(&f.force, "force", false, "with --out, replace files that hold something else")
}

// preflight finds out, before anything is paid for, whether a new batch's files could be written.
func (f *outFlags) preflight(submission tasks.Submission) error {
	if f.dir == "" {
		return nil
	}
	dir, err := export.NewDir(f.dir, f.force, planned(submit.Tasks(submission), func(task tasks.Spec) string { return task.OutputFile }))
	if err != nil {
		return err
	}
	return dir.Preflight()
}

// writable is the part of preflight that suits a batch whose own files may be there already.
func (f *outFlags) writable() error {
	if f.dir == "" {
		return nil
	}
	dir, err := export.NewDir(f.dir, f.force, func(func(export.Planned, error) bool) {})
	if err == nil {
		err = dir.Preflight()
	}
	return fault.Invalid(err)
}

// writeOutputs writes the files of a batch or of one job. A file's path depends on the whole batch.
func (a *app) writeOutputs(ctx context.Context, client *redraft.Client, id string, flags outFlags) error {
	batch, err := client.Batch(ctx, id)
	if err != nil {
		return err
	}
	id = pinned(id, batch)
	all := planned(client.Results(ctx, batch.ID, redraft.Filter{}), func(job tasks.Job) string { return job.OutputFile })
	dir, err := export.NewDir(flags.dir, flags.force, all)
	if err != nil {
		return err
	}
	written, err := dir.Write(client.Results(ctx, id, redraft.Filter{}))
	note := ""
	if written.Unreviewed > 0 {
		note = fmt.Sprintf(", %d of them unreviewed", written.Unreviewed)
	}
	a.err.Printf("Wrote %s to %s%s\n", display.Count(written.Files, "file"), display.Clean(flags.dir), note)
	if err != nil {
		return fmt.Errorf("%w\nThe results are stored; write them again with: redraft results %s --out DIR", err, id)
	}
	return nil
}

// planned numbers all the jobs of a batch, or their tasks.
func planned[T any](jobs iter.Seq2[T, error], outputFile func(T) string) iter.Seq2[export.Planned, error] {
	return func(yield func(export.Planned, error) bool) {
		n := 0
		for job, err := range jobs {
			if n++; !yield(export.Planned{N: n, OutputFile: outputFile(job)}, err) {
				return
			}
		}
	}
}
