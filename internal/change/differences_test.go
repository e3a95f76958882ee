package change

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestDifferencesTurnOneTextIntoTheOther(t *testing.T) {
	t.Parallel()
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		lines := func() (all []string) {
			kinds := 1 << random.IntN(10)
			for range random.IntN(300) {
				all = append(all, strconv.Itoa(random.IntN(kinds)))
			}
			return all
		}
		a, b := lines(), lines()
		var got []string
		at := 0
		for _, d := range Differences(a, b) {
			if got = append(got, a[at:d.Start]...); len(got) != d.ReplStart {
				t.Fatalf("seed %d: %+v is out of step", seed, d)
			}
			got, at = append(got, b[d.ReplStart:d.ReplEnd]...), d.End
		}
		if !slices.Equal(append(got, a[at:]...), b) {
			t.Fatalf("seed %d: the differences make another text", seed)
		}
	}
}
