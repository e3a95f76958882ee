package view

import (
	"cmp"
	"context"
	"errors"

	"github.com/redraft/redraft/internal/forecast"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/tasks"
)

// maxTrialJobs bounds what a forecast reads of a large trial.
const maxTrialJobs = 200

// forecast is nil until a trial has ended. It reads only the trial's jobs, so later work does not change it.
func (r Reader) forecast(ctx context.Context, t *ledger.Txn, fleet ledger.Fleet) (*tasks.Forecast, error) {
	batch := &t.Batch
	if !batch.PastTrial && (!t.TrialEnded() || batch.Cancelled) {
		return nil, nil
	}
	plan, err := r.Ledger.Plan(ctx, t.ID)
	if err != nil {
		return nil, err
	}
	units := make([]int, min(batch.Trial, max(maxTrialJobs/batch.Width, 1)))
	for i := range units {
		units[i] = i * batch.Trial / len(units)
	}
	if err := t.Load(ctx, batch.Jobs(units...)); errors.Is(err, ledger.ErrDamaged) {
		return nil, nil // The rest of the status is still of use.
	} else if err != nil {
		return nil, err
	}
	trial := forecast.Trial{
		Sample: make([][]*loop.Job, len(units)), Units: batch.Trial, Rest: batch.Units - batch.Trial, SpotCheck: batch.SpotCheck,
		Critical: func(step int) bool { return step < len(plan.Templates) && plan.Templates[step].Critical },
	}
	for i, unit := range units {
		for _, n := range batch.Jobs(unit) {
			trial.Sample[i] = append(trial.Sample[i], t.Job(n))
		}
	}
	slots := func(stage tasks.Stage, model string) int {
		owner, _ := provider.Split(model)
		return cmp.Or(fleet.Slots(ledger.LaneOf(stage, owner)), forecast.DefaultSlots(stage, model))
	}
	return new(trial.Forecast(forecast.Capacity{Slots: slots, MaxWorkers: batch.MaxWorkers})), nil
}
