package spec

import (
	"math"

	"github.com/redraft/redraft/internal/fault"
)

const maxBudgetUSD = 1e9

// CheckBudget accepts an amount in dollars, or zero for none.
func CheckBudget(usd float64) error {
	if math.IsNaN(usd) || usd < 0 || usd > 0 && usd < 1e-9 || usd > maxBudgetUSD {
		return fault.Invalidf("%v is no budget; give an amount in dollars, such as 5 or 0.50", usd)
	}
	return nil
}
