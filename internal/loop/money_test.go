package loop

import (
	"math"
	"testing"
)

func TestDollarsDoNotOverflow(t *testing.T) {
	t.Parallel()
	for usd, want := range map[float64]float64{0.25: 0.25, 1e300: maxDollars, math.Inf(-1): -maxDollars, math.NaN(): 0} {
		if got := Dollars(usd).USD(); got != want {
			t.Errorf("$%v became $%v", usd, got)
		}
	}
}
