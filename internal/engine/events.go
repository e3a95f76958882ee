package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/view"
	"github.com/redraft/redraft/tasks"
)

const (
	// A watch goes round the unfinished batches at this pace, so its load does not grow with their number.
	watchRest, watchStep = time.Second, 20 * time.Millisecond
	watchLimit           = 100_000
)

// finish stores the time at which a batch finished, and in the same commit its event.
func (e *Engine) finish(ctx context.Context, t *ledger.Txn) error {
	if !t.Batch.Finished.IsZero() {
		return nil
	}
	t.Batch.Finished = t.Now
	if wanted, err := e.ledger.WantsEvents(ctx); !wanted {
		return err
	}
	batch, err := e.show(ctx, t)
	if IsTransient(err) {
		return err
	}
	if err != nil { // Damage must not keep the batch from finishing.
		batch = view.DamagedBatch(t.ID, err)
		batch.State = tasks.BatchFinished
	}
	t.ReportFinish(batch)
	return nil
}

// ReportState writes the event for a batch's pause or finish, if that has not been done. Whatever ends
// either state calls it first, so that a short one is not missed.
func (e *Engine) ReportState(ctx context.Context, batch string) error {
	if wanted, err := e.ledger.WantsEvents(ctx); !wanted {
		return err
	}
	_, err := e.ledger.Update(ctx, batch, ledger.Want{Counters: true, Gates: true}, func(t *ledger.Txn) error {
		switch {
		case t.Miscounted():
		case t.Counters.Finished(&t.Batch):
			return e.finish(ctx, t)
		case mayBePaused(t):
			return e.reportPause(ctx, t)
		}
		return nil
	})
	if !IsTransient(err) {
		return nil // The caller's next step says what is wrong with the batch.
	}
	return err
}

// WatchForPauses reports each batch that pauses, until ctx ends. No one commit causes a pause: it follows
// from the batch's counters, the gates and the processes that are alive.
func (e *Engine) WatchForPauses(ctx context.Context) {
	for sleep(ctx, watchRest) {
		batches, _ := e.ledger.Unfinished(ctx, watchLimit) // What fails here is done in the next round.
		for _, batch := range batches {
			if _ = e.ReportState(ctx, batch); !sleep(ctx, watchStep) {
				return
			}
		}
	}
}

// mayBePaused rules out most batches without a further read.
func mayBePaused(t *ledger.Txn) bool {
	needsPerson := slices.ContainsFunc(slices.Collect(maps.Values(t.Gates)), func(g *gate.Gate) bool { return g.NeedsPerson })
	parked := t.Counters.Parked(tasks.ReasonBudget) + t.Counters.Parked(tasks.ReasonNoPrice)
	return t.Counters.In(tasks.Running) == 0 && (t.TrialEnded() || parked > 0 || needsPerson && t.Counters.Active() > 0)
}

// reportPause leaves out a pause for approval, of which job.held has told.
func (e *Engine) reportPause(ctx context.Context, t *ledger.Txn) error {
	batch, err := e.show(ctx, t)
	if err != nil || batch.State != tasks.BatchPaused || batch.ReasonCode == tasks.ReasonApproval {
		return err
	}
	return t.ReportPause(ctx, batch, pauseIdentity(t, batch.ReasonCode))
}

// pauseIdentity tells one pause from the next. A paused batch runs for a moment at each probe, resume and
// start of a process, so a pause is new only if its cause was removed in between: the budget has changed,
// the batch has made calls since its trial ended or a price was missing, or a model has answered in a stage that now waits.
func pauseIdentity(t *ledger.Txn, reason tasks.ReasonCode) string {
	if reason == tasks.ReasonBudget {
		return fmt.Sprint(reason, " ", int64(t.Batch.Budget))
	}
	uses, total := t.Counters.Uses()
	if reason == tasks.ReasonNoPrice || reason == tasks.ReasonTrial {
		return fmt.Sprint(reason, " ", int64(t.Batch.Budget), " ", total.Calls)
	}
	answered := map[tasks.Stage]int64{}
	for route := range t.Counters.Queued() {
		answered[route.Lane().Stage()] = 0
	}
	if _, waits := answered[tasks.StageCheck]; waits { // A check has no tokens to count.
		answered[tasks.StageCheck] = int64(t.Counters.In(tasks.Approved, tasks.Completed, tasks.Rejected))
	}
	for meter, use := range uses {
		stage, _ := meter.Split()
		if _, waits := answered[stage]; waits {
			answered[stage] += use.Tokens.Output
		}
	}
	return fmt.Sprint(reason, " ", answered)
}

func (e *Engine) show(ctx context.Context, t *ledger.Txn) (tasks.Batch, error) {
	batch, _, err := view.Reader{Ledger: e.ledger, PriceOf: e.models.Catalog.PriceOf}.Show(ctx, t.ReadOnly())
	return batch, err
}
