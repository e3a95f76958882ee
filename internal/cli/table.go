package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/internal/export"
	"github.com/redraft/redraft/internal/fault"
)

// checkTableWritable refuses a --table that could not be written. Its folder must exist, unless --out makes it.
func (f *outFlags) checkTableWritable() error {
	if f.table == "" {
		return nil
	}
	folder := filepath.Dir(f.table)
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) && folder != filepath.Clean(f.dir) {
		return fault.Invalidf("cannot write the table %s: there is no folder %s; create it first", f.table, folder)
	}
	return fault.Invalid(export.TableFile(f.table).Preflight(f.force))
}

// checkTableIsNoInput refuses a --table that is one of the run's input files, under any name.
func (f *outFlags) checkTableIsNoInput(inputs ...string) error {
	table, err := os.Stat(f.table)
	if err != nil {
		return nil // There is nothing to replace.
	}
	for _, name := range inputs {
		if input, err := os.Stat(name); err == nil && os.SameFile(table, input) {
			return fault.Invalidf("--table would replace the input %s, with any other sheets and formatting in it; give the table another name", name)
		}
	}
	return nil
}

// writeTable writes the whole batch also for a job's id, so that a retry of one job does not leave a table of one line.
func (a *app) writeTable(ctx context.Context, client *redraft.Client, id, path string) error {
	batch, err := client.Batch(ctx, id)
	if err != nil {
		return err
	}
	if err := export.TableFile(path).Write(batch, client.Results(ctx, batch.ID, redraft.Filter{})); err != nil {
		return fmt.Errorf("%w\nThe results are stored; write them again with: redraft results %s --table FILE", err, batch.ID)
	}
	a.err.Printf("Wrote the table to %s\n", display.Clean(path))
	return nil
}
