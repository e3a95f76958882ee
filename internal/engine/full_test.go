package engine

import (
	"context"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

type storeOnFullDisk struct{ store.Store }

func (storeOnFullDisk) Health(context.Context) (store.Health, error) {
	return store.Health{Room: 0}, nil
}

func TestAFullDiskIsTheReasonOfABatch(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}}})
	var err error
	w.view.Ledger, err = ledger.Open(t.Context(), storeOnFullDisk{w.store}, true)
	w.must(err)
	if batch := w.status(); batch.ReasonCode != tasks.ReasonStoreFull || !strings.Contains(string(batch.Reason), "disk") {
		t.Errorf("the reason is %s: %s", batch.ReasonCode, batch.Reason)
	}
}
