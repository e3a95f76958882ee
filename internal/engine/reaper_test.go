package engine

import (
	"slices"
	"testing"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

func TestReapingTakesOnlyWhatTheDeadProcessHeld(t *testing.T) {
	w := newWorld(t, 1)
	w.submit(tasks.Submission{Tasks: slices.Repeat([]tasks.Spec{{Task: "x"}}, 3)})
	const firstRelease = "" // Its leases name no holder.
	want := map[string]tasks.State{"dead": tasks.Queued, "alive": tasks.Running, firstRelease: tasks.Running}
	holders := map[int]string{}
	for _, holder := range []string{"dead", "alive", firstRelease} {
		w.worker.self.ID = holder
		w.must(w.engine.ledger.Announce(t.Context(), nil, &ledger.Process{ID: holder}))
		w.deliver()
		holders[w.calls[len(w.calls)-1].claim.id.N] = holder
	}

	w.must(w.worker.reap(t.Context(), "dead"))
	after := w.read()
	for n, holder := range holders {
		if state := after.Job(n).State; state != want[holder] {
			t.Errorf("the job of %q is %s, want %s", holder, state, want[holder])
		}
	}
	fleet, err := w.engine.ledger.Fleet(t.Context(), w.now)
	if w.must(err); len(fleet) != 2 || slices.ContainsFunc(fleet, func(p ledger.Process) bool { return p.ID == "dead" }) {
		t.Errorf("the fleet is %v, want the other two", fleet)
	}
}
