package ledger

import (
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
)

// A Balance is where a batch stands against its budget.
type Balance struct {
	// Left is the budget, less the cost so far and what is set aside.
	Left loop.Money
	// SetAside estimates the Lost calls, which were cut off and may have been billed.
	SetAside loop.Money
	Lost     int64

	counters Counters
	// means holds the mean cost of a job's call, for each meter on which one has ended.
	means   map[loop.Meter]loop.Money
	dearest loop.Money
}

// Balance returns the batch's balance. The counters must have been read.
func (t *Txn) Balance() Balance {
	uses, spent := t.Counters.Uses()
	b := Balance{Lost: t.Counters[lostCalls], counters: t.Counters, means: map[loop.Meter]loop.Money{}}
	for meter, use := range uses {
		if calls := use.Priced - use.Pings; calls > 0 {
			mean := loop.Money(divideUp(int64(use.Cost-use.PingCost), calls))
			b.means[meter], b.dearest = mean, max(b.dearest, mean)
		}
	}
	b.SetAside = b.estimate(lostOn, b.Lost)
	for meter, cost := range t.Counters.family(lostGuesses) {
		if !b.Knows(loop.Meter(meter)) {
			b.SetAside += loop.Money(cost)
		}
	}
	b.Left = t.Batch.Budget - spent.Cost - b.SetAside
	return b
}

// Knows reports whether a job's call has ended on the meter.
func (b Balance) Knows(meter loop.Meter) bool {
	_, known := b.means[meter]
	return known
}

// estimate prices some calls, which a family of counters divides by meter. A call whose meter is not
// known, or has no mean yet, is taken to be of the dearest kind.
func (b Balance) estimate(family string, calls int64) loop.Money {
	var cost loop.Money
	rest := calls
	for meter, n := range b.counters.family(family) {
		if mean, known := b.means[loop.Meter(meter)]; known {
			cost, rest = cost+loop.Money(n)*mean, rest-n
		}
	}
	if rest < 0 { // A released process has rewritten some of the jobs.
		return loop.Money(calls) * b.dearest
	}
	return cost + loop.Money(rest)*b.dearest
}

// Spare is how many more paid calls may start now, for a process that would start one on the meter. A call
// may start while the cost so far, plus the estimate for the calls in flight, is under the budget. Until
// a meter's mean cost is known, only one call at a time may use it.
func (b Balance) Spare(meter loop.Meter) int64 {
	inFlight := b.counters[paidInFlight]
	switch free := b.Left - b.estimate(inFlightOn, inFlight); {
	case free <= 0:
		return 0
	case b.dearest == 0:
		return 1 - inFlight
	case b.means[meter] == 0:
		return 1 - min(b.counters[inFlightOn+string(meter)], inFlight)
	default:
		return divideUp(int64(free), int64(b.dearest))
	}
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }

// AllowPaidLeases lets the update through only if it and all others since the counters were read
// take at most that many paid leases.
func (t *Txn) AllowPaidLeases(n int64) {
	t.tx.ExpectAtMost(store.Key{Space: t.ID, Name: paidLeases}, t.Counters[paidLeases]+n-1)
}
