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
	"github.com/redraft/redraft/internal/intake"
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
	in, err := intake.New(submission)
	if err != nil {
		return err
	}
	dir, err := export.NewDir(f.dir, f.force, func(yield func(export.Planned, error) bool) {
		for unit, err := range in.Units() {
			if err != nil {
				yield(export.Planned{}, err)
			}
			for i, task := range unit.Tasks {
				if err != nil || !yield(export.Planned{N: unit.First + i, OutputFile: task.OutputFile}, nil) {
					return
				}
			}
		}
	})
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
	dir, err := export.NewDir(flags.dir, flags.force, planned(client.Results(ctx, batch.ID, redraft.Filter{})))
	if err != nil {
		return err
	}
	written, err := dir.Write(client.Results(ctx, id, redraft.Filter{}))
	a.err.Printf("Wrote %s to %s\n", display.Count(written, "file"), display.Clean(flags.dir))
	if err != nil {
		return fmt.Errorf("%w\nThe results are stored; write them again with: redraft results %s --out DIR", err, id)
	}
	return nil
}

func planned(jobs iter.Seq2[tasks.Job, error]) iter.Seq2[export.Planned, error] {
	return func(yield func(export.Planned, error) bool) {
		n := 0
		for job, err := range jobs {
			if n++; !yield(export.Planned{N: n, OutputFile: job.OutputFile}, err) {
				return
			}
		}
	}
}
