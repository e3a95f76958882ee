package ledger

import (
	"strings"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// A Use is what some calls consumed.
type Use struct {
	Calls  int64
	Tokens tasks.Tokens
	// Priced calls cost Cost, Unpriced ones an unknown amount, and the rest were a subscription's,
	// which would have cost ListPrice.
	Priced, Unpriced int64
	Cost, ListPrice  loop.Money
	// Pings are among the Priced calls, and PingCost is part of Cost.
	Pings    int64
	PingCost loop.Money
}

// UseOf sums calls.
func UseOf(calls ...loop.Call) Use {
	var sum Use
	for _, call := range calls {
		use := Use{Calls: 1, Tokens: call.Tokens}
		switch {
		case call.Subscription:
			use.ListPrice = call.Cost
		case call.Unpriced:
			use.Unpriced = 1
		case call.Ping:
			use.Priced, use.Cost, use.Pings, use.PingCost = 1, call.Cost, 1, call.Cost
		default:
			use.Priced, use.Cost = 1, call.Cost
		}
		sum.add(use)
	}
	return sum
}

// Usage returns the use as users see it.
func (u Use) Usage() tasks.Usage {
	usage := tasks.Usage{Tokens: u.Tokens, SubscriptionUSD: u.ListPrice.USD()}
	if u.Unpriced == 0 {
		usage.CostUSD = new(u.Cost.USD())
	}
	return usage
}

// A measure is a field of a [Use], under the name of its counter.
type measure struct {
	name  string
	value *int64
}

func (u *Use) measures() [12]measure {
	return [...]measure{
		{"calls", &u.Calls},
		{"input", &u.Tokens.Input},
		{"output", &u.Tokens.Output},
		{"cached", &u.Tokens.Cached},
		{"cache-write", &u.Tokens.CacheWrite},
		{"reasoning", &u.Tokens.Reasoning},
		{"priced", &u.Priced},
		{"unpriced", &u.Unpriced},
		{"cost", (*int64)(&u.Cost)},
		{"list-price", (*int64)(&u.ListPrice)},
		{"pings", &u.Pings},
		{"ping-cost", (*int64)(&u.PingCost)},
	}
}

func (u *Use) add(other Use) {
	theirs := other.measures()
	for i, ours := range u.measures() {
		*ours.value += *theirs[i].value
	}
}

// Uses returns what each model has consumed in each stage, and the sum of that.
func (c Counters) Uses() (map[loop.Meter]Use, Use) {
	uses, sum := map[loop.Meter]Use{}, Use{}
	for name, n := range c.family(used) {
		stage, rest, _ := strings.Cut(name, "/")
		measured, model, _ := strings.Cut(rest, "/")
		meter := loop.MeterOf(tasks.Stage(stage), model)
		use := uses[meter]
		for _, m := range use.measures() {
			if m.name == measured {
				*m.value = n
			}
		}
		uses[meter] = use
	}
	for _, use := range uses {
		sum.add(use)
	}
	return uses, sum
}
