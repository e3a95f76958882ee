package cli

import (
	"context"
	"errors"
	"iter"
	"syscall"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/internal/export"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

// printResults prints what came of a wait for id, and returns the outcome as an exit code.
func (a *app) printResults(ctx context.Context, client *redraft.Client, id string, batch tasks.Batch, waitErr error, flags *followFlags) error {
	if batch.ID == "" || waitErr != nil && !errors.Is(waitErr, redraft.ErrNeedsPerson) {
		return a.exitFor(batch, waitErr, false)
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
	return a.exitFor(batch, waitErr, succeeded)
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

// exitFor turns the end of a wait into an exit code, and says how to go on.
func (a *app) exitFor(batch tasks.Batch, waitErr error, succeeded bool) error {
	switch {
	case batch.ID == "" || errors.Is(waitErr, redraft.ErrNotFound):
		return waitErr
	case errors.Is(waitErr, context.Canceled):
		a.err.Printf("Interrupted. Nothing is lost; go on with: redraft resume %s\n", batch.ID)
		return exit(exitInterrupted)
	case errors.Is(waitErr, redraft.ErrNeedsPerson):
		a.err.Printf("%s %s\n%s\n", a.err.Paint(display.Yellow, "Paused:"), display.Clean(waitErr.Error()), nextCommands(batch))
		return exit(exitNeedsPerson)
	case waitErr != nil:
		a.err.Printf("The batch is stored; go on with: redraft resume %s\n", batch.ID)
		return waitErr
	case !succeeded:
		return exit(exitUnsuccessful)
	}
	return nil
}

func nextCommands(batch tasks.Batch) string {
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
