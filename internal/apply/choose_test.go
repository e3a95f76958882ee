package apply

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"testing"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/dev/testenv"
)

// numbered returns n jobs that each make a file, named by the job's number.
func numbered(t *testing.T, n int) *project {
	p := newProject(t, nil)
	for i := range n {
		p.job(nil, files{strconv.Itoa(i + 1): "x"})
	}
	return p
}

func TestHalvingFindsTheCulpritsInFewChecks(t *testing.T) {
	p := numbered(t, 300)
	for _, test := range []struct {
		culprits []int
		most     int
	}{{nil, 1}, {[]int{1}, 12}, {[]int{137}, 12}, {[]int{300}, 12}, {[]int{40, 250}, 24}, {[]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, 40}} {
		options, runs := checking(func(changed files) bool {
			return !slices.ContainsFunc(test.culprits, func(n int) bool { return changed[strconv.Itoa(n)] != "" })
		})
		outcome, err := (&Folder{}).Apply(t.Context(), &Work{changes: p.changes}, options)
		testenv.Must(t, err)
		testenv.Same(t, jobsOf(outcome.LeftOut), test.culprits)
		if t.Log(test.culprits, "took", *runs); *runs > test.most {
			t.Errorf("want at most %d checks", test.most)
		}
	}
}

func TestChangesThatNeedEachOtherAreNotBlamedForAThird(t *testing.T) {
	options, _ := checking(func(changed files) bool { return changed["1"] == changed["3"] && changed["2"] == "" })
	p := numbered(t, 3)
	testenv.Same(t, p.apply(options, 2).LeftOut[0].CheckOutput, "it failed")
	p.holds(files{"1": "x", "3": "x"})
}

func TestACheckThatAlwaysFailsWritesNothingAndBlamesNoDraft(t *testing.T) {
	options, runs := checking(func(files) bool { return false })
	p := numbered(t, 3)
	outcome := p.apply(options, 1, 2, 3)
	testenv.Same(t, outcome.CheckFailure, "it failed")
	testenv.Same(t, outcome.LeftOut[0].Mendable, false)
	testenv.Same(t, *runs, 2)
	p.holds(files{})
}

func TestASandboxThatBreaksAtAnyRunWritesNothing(t *testing.T) {
	broken := errors.New("broken")
	for breaksAt := range 4 {
		p, runs := numbered(t, 8), 0
		_, err := p.tryApply(Options{Check: func(context.Context, string) (CheckFunc, error) {
			return func(_ context.Context, set change.Set) (string, error) {
				if runs++; runs > breaksAt {
					return "", broken
				}
				return set.Files()["5"], nil
			}, nil
		}})
		testenv.Same(t, errors.Is(err, broken), true)
		p.holds(files{})
	}
}
