package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

// followFlags are for the commands that wait for a batch and print its results.
type followFlags struct {
	workFlags
	outFlags
	json         bool
	applyChanges bool
	// laterSteps extends the wait for a job to the steps after it in its row.
	laterSteps bool
}

func (f *followFlags) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&f.json, "json", false, "print every job as a line of JSON")
	flags.BoolVar(&f.applyChanges, "apply", false, "write the changes into the workspace, and send back those that do not fit")
	f.outFlags.addFlags(flags)
	f.workFlags.addFlags(flags, "calls at once to each provider, for drafts and for reviews, in local mode")
}

// withProgress shows progress while wait runs.
func (a *app) withProgress(ctx context.Context, wait func(progress func(tasks.Batch)) (tasks.Batch, error)) (tasks.Batch, error) {
	progress := display.NewProgress(a.err)
	defer progress.Close()
	defer context.AfterFunc(ctx, progress.Stopping)()
	return wait(progress.Show)
}

// restartAndWait calls restart, then works on the batch or job until it ends, and prints the results.
func (a *app) restartAndWait(ctx context.Context, client *redraft.Client, id string, flags *followFlags, restart func() error) error {
	if err := flags.checkWritable(); err != nil {
		return err
	}
	if flags.applyChanges {
		if _, err := client.Workspace(ctx, id); err != nil {
			return err
		}
	}
	if err := restart(); err != nil {
		return err
	}
	batch, err := a.wait(ctx, client, id)
	if steps := len(batch.Steps); flags.laterSteps && steps > 0 {
		for n := present.JobNumber(id); n%steps != 0 && err == nil; n++ {
			batch, err = a.wait(ctx, client, present.JobID(batch.ID, n+1))
		}
	}
	return a.applyOrPrint(ctx, client, id, batch, err, flags)
}

// wait works on a batch or a job until it ends or needs a person.
func (a *app) wait(ctx context.Context, client *redraft.Client, id string) (tasks.Batch, error) {
	return a.withProgress(ctx, func(progress func(tasks.Batch)) (tasks.Batch, error) {
		return client.Wait(ctx, id, redraft.WaitOptions{Work: true, Progress: progress})
	})
}

// applyOrPrint ends a command that has waited: it prints the results, and with --apply first applies them.
func (a *app) applyOrPrint(ctx context.Context, client *redraft.Client, id string, batch tasks.Batch, waitErr error, flags *followFlags) error {
	if flags.applyChanges && batch.ID != "" {
		return a.applyAll(ctx, client, id, batch, waitErr, flags)
	}
	return a.printResults(ctx, client, id, batch, waitErr, flags)
}

// pinned replaces "last" in an id such as "last.2" with the batch's own id, since a newer batch
// could be submitted while the command runs.
func pinned(id string, batch tasks.Batch) string { return present.WithBatch(id, batch.ID) }
