package view

import (
	"context"
	"time"

	"github.com/redraft/redraft/tasks"
)

// explainFullStore puts a full store before any other reason of a running batch. Processes cannot
// announce themselves to a full store, so their absence from it says nothing.
func (r Reader) explainFullStore(ctx context.Context, batch *tasks.Batch) {
	if batch.State != tasks.BatchRunning || !r.Ledger.Full(ctx) {
		return
	}
	reason := "Redis is out of memory; raise its maxmemory"
	if r.Ledger.Local() {
		reason = "the disk is full; make room on it"
	}
	batch.ReasonCode, batch.Until = tasks.ReasonStoreFull, time.Time{}
	batch.Reason = tasks.Optional(reason + ", or run: redraft delete --older-than 30d")
}
