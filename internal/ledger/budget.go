package ledger

import (
	"math"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
)

// A Balance is where a batch stands against its budget.
type Balance struct {
	// Left is the budget, less the cost so far and the mean cost for each of the Lost calls.
	Left     loop.Money
	Lost     int64
	SetAside loop.Money
	// Priced calls have ended so far, at a Mean cost.
	Priced   int64
	Mean     loop.Money
	InFlight int64
}

// Balance needs the counters.
func (t *Txn) Balance() Balance {
	_, spent := t.Counters.Uses()
	b := Balance{Lost: t.Counters[lostCalls], Priced: spent.Priced, InFlight: t.Counters[paidInFlight]}
	if spent.Priced > 0 {
		b.Mean = loop.Money(math.Ceil(float64(spent.Cost) / float64(spent.Priced)))
	}
	b.SetAside = loop.Money(b.Lost) * b.Mean
	b.Left = t.Batch.Budget - spent.Cost - b.SetAside
	return b
}

// Spare is how many more paid calls may start now. One may while the cost so far, plus the mean for
// each call in flight, is under the budget. Until there is a mean, one call goes alone.
func (b Balance) Spare() int64 {
	switch {
	case b.Left <= 0:
		return 0
	case b.Mean == 0:
		return 1 - b.InFlight
	}
	return int64((b.Left+b.Mean-1)/b.Mean) - b.InFlight
}

// AllowPaidLeases lets the update through only if it and all others since the counters were read
// take at most that many paid leases.
func (t *Txn) AllowPaidLeases(n int64) {
	t.tx.ExpectAtMost(store.Key{Space: t.ID, Name: paidLeases}, t.Counters[paidLeases]+n-1)
}
