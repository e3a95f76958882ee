package loop

import "math"

// Money is in billionths of a dollar, so that sums are exact.
type Money int64

const (
	perDollar = 1e9
	// maxDollars leaves room to add a few such amounts.
	maxDollars = 1e9
)

// Dollars converts an amount in dollars. It stops at a billion either way, and takes NaN for zero.
func Dollars(usd float64) Money {
	if math.IsNaN(usd) {
		return 0
	}
	return Money(math.Round(min(max(usd, -maxDollars), maxDollars) * perDollar))
}

// USD converts to dollars.
func (m Money) USD() float64 { return float64(m) / perDollar }
