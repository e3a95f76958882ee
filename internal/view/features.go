package view

import (
	"fmt"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

// showUnsupported completes the status of a batch that needs a feature which this program lacks. Its
// counters may hold states that are unknown here, so only its record can say that it has finished.
func showUnsupported(batch tasks.Batch, t *ledger.Txn, unsupported error) tasks.Batch {
	if batch.FinishedAt = t.Batch.Finished; batch.FinishedAt.IsZero() {
		batch.State, batch.ReasonCode, batch.Reason = tasks.BatchRunning, tasks.ReasonUpgrade, tasks.Optional(unsupported.Error())
	}
	return batch
}

// explainOutdatedFleet replaces "no worker is running" where one is, but lacks a feature of the batch.
// Fleet includes the processes that lack one.
func explainOutdatedFleet(batch *tasks.Batch, t *ledger.Txn, fleet ledger.Fleet) {
	if batch.ReasonCode != tasks.ReasonNoWorker && batch.ReasonCode != tasks.ReasonNoReviewer {
		return
	}
	able := fleet.Supporting(t.Batch.Features)
	for _, lane := range t.Batch.Demand.Lanes {
		for _, p := range fleet {
			if p.Slots[lane] > 0 && able.Slots(lane) == 0 {
				batch.ReasonCode = tasks.ReasonUpgrade
				batch.Reason = tasks.Optional(fmt.Sprintf("%s: pid %d on %s lacks %s; upgrade Redraft there and restart it",
					waitingStage[lane.Stage()], p.PID, p.Host, p.Lacks(t.Batch.Features)))
				return
			}
		}
	}
}
