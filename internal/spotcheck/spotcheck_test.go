package spotcheck

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/loop"
)

func TestThePlanForFivePercent(t *testing.T) {
	for _, want := range []struct {
		jobs, limit int
		chance      float64
	}{{10, 1, 0.95}, {200, 3, 0.4101}, {1000, 7, 0.1972}, {5000, 15, 0.0814}, {10_000, 22, 0.0574}, {100_000, 70, 0.0166}} {
		if got := New(want.jobs, 0.05, ""); got.StrikeLimit != want.limit || math.Abs(got.Chance-want.chance) > 1e-4 {
			t.Errorf("%d jobs: %+v, want %+v", want.jobs, got, want)
		}
	}
}

// A fleet takes jobs through the real rule, with reviews that end in any order.
type fleet struct {
	plan    Plan
	dice    *rand.Rand
	slots   int
	crashes bool
	// bad is asked when job n is drafted, and knows how many bad drafts have gone out.
	bad func(n, escaped int) bool

	coins     map[loop.Coin]int
	reviewing []review
}

type review struct {
	job *loop.Job
	bad bool
}

// change keeps the count of coins as the store's counters do.
func (f *fleet) change(job *loop.Job, change func()) {
	f.coins[job.Coin]--
	change()
	f.coins[job.Coin]++
}

// finishReview ends any review. With crashes, its process may die, or the job may fail and be retried.
func (f *fleet) finishReview() {
	i := f.dice.IntN(len(f.reviewing))
	job, bad := f.reviewing[i].job, f.reviewing[i].bad
	f.change(job, func() {
		job.Acquire(time.Time{}, loop.Lease{})
		switch roll := f.dice.IntN(100); {
		case f.crashes && roll < 20:
			job.Expire()
		case f.crashes && roll < 21:
			job.Fail("no verdict")
			job.Revive()
			job.Release(job.Rules, nil)
		default:
			job.Reviewed(loop.Call{}, loop.Verdict{Approved: !bad})
		}
	})
	if !job.Active() {
		f.reviewing = slices.Delete(f.reviewing, i, i+1)
	}
}

// run returns how many bad drafts went out. Reviews are as slow as they can be.
func (f *fleet) run(jobs int) (escaped int) {
	for n := 1; n <= jobs; n++ {
		job, bad := &loop.Job{}, f.bad(n, escaped)
		job.Release(loop.Rules{Attempts: 1, Review: true, SpotCheck: true}, nil)
		for job.Drafted(loop.Attempt{}); job.AwaitsCoin(); {
			score := ScoreOf(func(coin loop.Coin) int { return f.coins[coin] })
			switch coin, tossed := f.plan.Toss(n, &score); {
			case !tossed || len(f.reviewing) == f.slots:
				f.finishReview()
			case f.crashes && f.dice.IntN(10) == 0: // The toss was never stored.
			default:
				f.change(job, func() { job.Toss(coin) })
			}
		}
		if job.Active() {
			f.reviewing = append(f.reviewing, review{job, bad})
		} else if bad && job.Unreviewed() {
			escaped++
		}
	}
	return escaped
}

func TestTheBoundBreaksInFivePercentOfRunsAtMost(t *testing.T) {
	const jobs, runs = 400, 400
	allowed := runs*risk + 3*math.Sqrt(runs*risk*(1-risk))
	plan := New(jobs, 0.05, "")
	for name, rows := range map[string]func(dice *rand.Rand, n, escaped int) bool{
		"sorted":   func(_ *rand.Rand, n, _ int) bool { return n > jobs*3/4 },
		"drifting": func(dice *rand.Rand, n, _ int) bool { return dice.IntN(2*jobs) < n },
		"worst":    func(_ *rand.Rand, _, escaped int) bool { return escaped <= plan.Bound },
	} {
		for _, crashes := range []bool{false, true} {
			broken := 0
			for seed := range uint64(runs) {
				f := fleet{plan: plan, dice: rand.New(rand.NewPCG(seed, 1)), slots: 16, crashes: crashes, coins: map[loop.Coin]int{}}
				f.plan.Secret = fmt.Sprint(name, crashes, seed)
				f.bad = func(n, escaped int) bool { return rows(f.dice, n, escaped) }
				if f.run(jobs) > plan.Bound {
					broken++
				}
			}
			if t.Logf("%s rows, crashes %t: %d of %d", name, crashes, broken, runs); float64(broken) > allowed {
				t.Errorf("that is over the %.0f that sampling error allows", allowed)
			}
		}
	}
}

func TestGoodDraftsAreSampledAtThePlannedChance(t *testing.T) {
	const jobs = 5000
	f := fleet{plan: New(jobs, 0.05, "a secret"), dice: rand.New(rand.NewPCG(1, 1)), slots: 16, coins: map[loop.Coin]int{}}
	f.bad = func(int, int) bool { return false }
	if f.run(jobs); math.Abs(float64(jobs-f.coins[loop.CoinSkipped])/jobs-f.plan.Chance) > 0.015 {
		t.Errorf("the coins are %v, for a chance of %v", f.coins, f.plan.Chance)
	}
}
