package loop

import "math"

// Money is in billionths of a dollar, so that sums are exact.
type Money int64

const perDollar = 1e9

// Dollars converts an amount in dollars.
func Dollars(usd float64) Money { return Money(math.Round(usd * perDollar)) }

// USD converts to dollars.
func (m Money) USD() float64 { return float64(m) / perDollar }
