// Package view turns the ledger's records into the batches and jobs that users see. It only reads.
package view

import (
	"cmp"
	"context"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/tasks"
)

// A Reader is safe for concurrent use.
type Reader struct {
	Ledger *ledger.Ledger
	// PriceOf gives the price of a model, named as in a job's history.
	PriceOf func(model string) (provider.Price, bool)
}

// Batch reads a batch's counters and no jobs but a few of a trial, so it is as quick for a million as for one.
func (r Reader) Batch(ctx context.Context, id string) (tasks.Batch, error) {
	batch, changed, err := r.readBatch(ctx, id)
	if changed { // The first read is outdated: the batch may even have finished.
		batch, _, err = r.readBatch(ctx, id)
	}
	return batch, err
}

func (r Reader) readBatch(ctx context.Context, id string) (_ tasks.Batch, changed bool, err error) {
	t, err := r.Ledger.Read(ctx, id, ledger.Want{Counters: true, Gates: true})
	if err != nil {
		return tasks.Batch{}, false, err
	}
	return r.Show(ctx, t)
}

// Show is [Reader.Batch] for a batch that has been read with its counters and, unless it has finished, the gates. If the
// batch has changed since, it is shown as running.
func (r Reader) Show(ctx context.Context, t *ledger.Txn) (_ tasks.Batch, changed bool, err error) {
	fleet, err := r.Ledger.Fleet(ctx, t.Now)
	if err != nil {
		return tasks.Batch{}, false, err
	}
	candidates := fleet.For(t.ID)
	fleet = candidates.Supporting(t.Batch.Features)
	uses, spent := t.Counters.Uses()
	batch := tasks.Batch{
		ID: t.ID, Name: t.Batch.Name, State: tasks.BatchFinished, Total: t.Batch.Total(), Counts: counts(t),
		Usage: spent.Usage(), SetAsideUSD: t.Balance().SetAside.USD(), Budget: t.Batch.Budget.USD(), MaxWorkers: t.Batch.MaxWorkers,
		Cancelled: t.Batch.Cancelled, CreatedAt: t.Batch.Created, Processes: Processes(fleet),
		Priority: cmp.Or(t.Batch.Priority, tasks.PriorityNormal),
	}
	if batch.Labels, err = r.Ledger.Labels(ctx, t.ID); err != nil {
		return tasks.Batch{}, false, err
	}
	batch.Report = r.report(t, uses, batch)
	if err := t.RequireFeatures(); err != nil {
		return showUnsupported(batch, t, err), false, nil
	}
	if batch.Steps, err = r.steps(ctx, t); err != nil {
		return tasks.Batch{}, false, err
	}
	if len(batch.Steps) == 0 && t.Batch.Width > 1 {
		batch.TasksPerRow = t.Batch.Width
	}
	if batch.Report.Forecast, err = r.forecast(ctx, t, fleet); err != nil {
		return tasks.Batch{}, false, err
	}
	if t.Counters.Finished(&t.Batch) {
		batch.FinishedAt = cmp.Or(t.Batch.Finished, t.Now)
		return batch, false, nil
	}
	if changed, err = r.explain(ctx, &batch, t, fleet); err == nil {
		explainOutdatedFleet(&batch, t, candidates)
		r.explainFullStore(ctx, &batch)
	}
	return batch, changed, err
}

func counts(t *ledger.Txn) map[tasks.State]int {
	unrecorded := tasks.Waiting
	if t.Batch.Cancelled {
		unrecorded = tasks.Cancelled
	}
	counts := map[tasks.State]int{}
	for _, state := range tasks.States() {
		n := t.Counters.In(state)
		if state == unrecorded {
			n += t.Counters.Unrecorded(&t.Batch)
		}
		if n > 0 {
			counts[state] = n
		}
	}
	return counts
}

func (r Reader) steps(ctx context.Context, t *ledger.Txn) ([]tasks.Step, error) {
	plan, err := r.Ledger.Plan(ctx, t.ID)
	if err != nil || !plan.Pipeline {
		return nil, err
	}
	steps := make([]tasks.Step, plan.Width())
	for i := range steps {
		steps[i] = tasks.Step{Name: plan.StepName(i, nil), After: []int{}, Critical: plan.Templates[i].Critical}
		for _, earlier := range plan.Graph().After(i) {
			steps[i].After = append(steps[i].After, earlier+1)
		}
	}
	return steps, nil
}

// Processes shows each process with the slots of its default lanes.
func Processes(fleet ledger.Fleet) []tasks.Process {
	processes := make([]tasks.Process, len(fleet))
	for i, p := range fleet {
		processes[i] = tasks.Process{Host: p.Host, PID: p.PID, StartedAt: p.Started, Slots: map[tasks.Stage]int{}}
		for lane, slots := range p.Slots {
			if lane.Provider() == "" {
				processes[i].Slots[lane.Stage()] = slots
			}
		}
	}
	return processes
}
