package cli

import (
	"context"
	"errors"
	"iter"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/internal/export"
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

// watch shows progress while wait runs.
func (a *app) watch(ctx context.Context, wait func(progress func(tasks.Batch)) (tasks.Batch, error)) (tasks.Batch, error) {
	progress := display.NewProgress(a.err)
	defer progress.Close()
	defer context.AfterFunc(ctx, progress.Stopping)()
	return wait(progress.Show)
}

// follow sets a batch or a job going again with restart, works on it, and prints the results.
func (a *app) follow(ctx context.Context, client *redraft.Client, id string, flags *followFlags, restart func() error) error {
	if err := flags.writable(); err != nil {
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
	return a.finish(ctx, client, id, batch, err, flags)
}

// wait works on a batch or a job until it ends or needs a person.
func (a *app) wait(ctx context.Context, client *redraft.Client, id string) (tasks.Batch, error) {
	return a.watch(ctx, func(progress func(tasks.Batch)) (tasks.Batch, error) {
		return client.Wait(ctx, id, redraft.WaitOptions{Work: true, Progress: progress})
	})
}

// finish does what the flags ask for after a wait.
func (a *app) finish(ctx context.Context, client *redraft.Client, id string, batch tasks.Batch, waitErr error, flags *followFlags) error {
	if flags.applyChanges && batch.ID != "" {
		return a.applyAll(ctx, client, id, batch, waitErr, flags)
	}
	return a.conclude(ctx, client, id, batch, waitErr, flags)
}

// conclude prints what came of a wait for id, and returns the outcome as an exit code.
func (a *app) conclude(ctx context.Context, client *redraft.Client, id string, batch tasks.Batch, waitErr error, flags *followFlags) error {
	if batch.ID == "" || waitErr != nil && !errors.Is(waitErr, redraft.ErrNeedsPerson) {
		return a.outcome(batch, waitErr, false)
	}
	// The work is done. An interrupt that comes now must not cut the results short.
	ctx, id = context.WithoutCancel(ctx), pinned(id, batch)
	succeeded := batch.Succeeded() == batch.Total
	var err error
	switch jobs := client.Results(ctx, id, redraft.Filter{}); {
	case batch.Total == 1 || id != batch.ID:
		succeeded, err = a.printSingle(jobs, flags.json)
	case flags.json:
		err = export.JSONL(a.out.Data(), jobs)
	case batch.ReasonCode == tasks.ReasonTrial:
		err = display.Table(a.out, endedOnly(jobs))
	default:
		err = display.Table(a.out, jobs)
	}
	if errors.Is(err, syscall.EPIPE) {
		err = nil // The reader has all that it wants, as "head" does.
	}
	display.Summary(a.err, batch)
	if err := errors.Join(err, a.writeFiles(ctx, client, id, flags.outFlags)); err != nil {
		return err
	}
	return a.outcome(batch, waitErr, succeeded)
}

// endedOnly keeps the jobs that wait for a resume from burying a trial's results.
func endedOnly(jobs iter.Seq2[tasks.Job, error]) iter.Seq2[tasks.Job, error] {
	return func(yield func(tasks.Job, error) bool) {
		for job, err := range jobs {
			if (err != nil || job.State.Ended()) && !yield(job, err) {
				return
			}
		}
	}
}

// pinned replaces "last" in an id such as "last.2" with the batch's own id, since a newer batch
// could be submitted while the command runs.
func pinned(id string, batch tasks.Batch) string { return present.WithBatch(id, batch.ID) }

// printSingle prints a job's output bare, and only if it succeeded, so a pipe never gets rejected work.
func (a *app) printSingle(jobs iter.Seq2[tasks.Job, error], asJSON bool) (succeeded bool, err error) {
	for job, err := range jobs {
		switch succeeded = job.State.Succeeded(); {
		case err != nil:
			return false, err
		case asJSON:
			return succeeded, export.JSON(a.out.Data(), job)
		case succeeded:
			if job.Unreviewed {
				a.err.Printf("%s %s\n", a.err.Paint(display.Yellow, "Unreviewed:"), present.LeftOut)
			}
			return true, a.out.Text(job.FinalOutput)
		case job.State.Ended():
			display.NoResult(a.err, job)
		}
	}
	return succeeded, nil
}

// outcome turns the end of a wait into an exit code, and says how to go on.
func (a *app) outcome(batch tasks.Batch, waitErr error, succeeded bool) error {
	switch {
	case batch.ID == "" || errors.Is(waitErr, redraft.ErrNotFound):
		return waitErr
	case errors.Is(waitErr, context.Canceled):
		a.err.Printf("Interrupted. Nothing is lost; go on with: redraft resume %s\n", batch.ID)
		return exit(exitInterrupted)
	case errors.Is(waitErr, redraft.ErrNeedsPerson):
		a.err.Printf("%s %s\n%s\n", a.err.Paint(display.Yellow, "Paused:"), display.Clean(waitErr.Error()), wayOn(batch))
		return exit(exitNeedsPerson)
	case waitErr != nil:
		a.err.Printf("The batch is stored; go on with: redraft resume %s\n", batch.ID)
		return waitErr
	case !succeeded:
		return exit(exitUnsuccessful)
	}
	return nil
}

func wayOn(batch tasks.Batch) string {
	job := batch.ID + ".N"
	if batch.Total == 1 {
		job = batch.ID + ".1"
	}
	switch batch.ReasonCode {
	case tasks.ReasonBudget:
		return "Go on with: redraft resume " + batch.ID + " --budget USD"
	case tasks.ReasonTrial:
		return "Do the rest with: redraft resume " + batch.ID
	case tasks.ReasonApproval, "":
		ways := "Read it with:  redraft status " + job + "\n" +
			"Then either:   redraft approve " + job + "\n" +
			"or:            redraft approve " + job + " --edit\n" +
			"or:            redraft reject " + job + " --feedback TEXT\n"
		if batch.Counts[tasks.Held] > 1 {
			ways += "All at once:   redraft approve " + batch.ID + " --all\n"
		}
		return ways + "Go on with:    redraft resume " + batch.ID
	default:
		return "Then go on with: redraft resume " + batch.ID
	}
}
