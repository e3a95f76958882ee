package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/redraft/redraft/internal/prompt"
)

const (
	scheduleJobs    = 96
	scheduleReviews = scheduleJobs + scheduleJobs/3
	scheduleSlots   = 8
)

// schedule makes the reviewer the bottleneck. The ideal is one draft's time, and then every review
// slot busy until the end. With no back end, it measures a plain pool on the same work.
func schedule(ctx context.Context, b *bench, on backend) ([]row, error) {
	s := script{draftTime: 250 * time.Millisecond, reviewTime: time.Second, rejects: everyThirdOnce()}
	ideal := s.draftTime + scheduleReviews*s.reviewTime/scheduleSlots
	share := func(seen traffic) float64 { return ideal.Seconds() / seen.span().Seconds() }
	describe := func(measure string, seen traffic) row {
		return newRow(measure, "%.3f (ideal %.2f s, took %.2f s; %d jobs, %d reviews of %v, %d slots)",
			share(seen), ideal.Seconds(), seen.span().Seconds(), scheduleJobs, scheduleReviews, s.reviewTime, scheduleSlots)
	}

	if on == onNone {
		seen, err := plainPool(ctx, b, s)
		return []row{describe("The same for a plain pool whose slots hold both stages", seen)}, err
	}
	seen, err := b.try(ctx, on, trial{
		script: s, slots: scheduleSlots, roles: []string{"worker", "reviewer"},
		batch: batchOf(scheduleJobs, reviewed), calls: 2 * scheduleReviews,
	})
	return []row{describe("Share of the ideal schedule", seen).against("0.99 or more", share(seen) >= 0.99)}, err
}

func everyThirdOnce() func(prompt string) bool {
	rejected := map[int]bool{}
	return func(prompt string) bool {
		found := taskNumber.FindStringSubmatch(prompt)
		if found == nil {
			return false
		}
		n, _ := strconv.Atoi(found[1]) // The pattern takes digits only.
		reject := n%3 == 0 && !rejected[n]
		rejected[n] = true
		return reject
	}
}

// plainPool has as many slots as the reviewer allows, since all of them may be reviewing at once.
func plainPool(ctx context.Context, b *bench, s script) (traffic, error) {
	r, err := b.newRig(ctx, onNone, s)
	if err != nil {
		return traffic{}, err
	}
	defer r.close()
	work, err := r.directCalls()
	if err != nil {
		return traffic{}, err
	}
	err = inPool(ctx, scheduleSlots, scheduleJobs, func(ctx context.Context, n int) error {
		var setback *prompt.Rework
		for range 2 {
			text, err := work.generate(ctx, n, setback)
			if err != nil {
				return err
			}
			verdict, err := work.review(ctx, n, text)
			if err != nil || verdict.Approved {
				return err
			}
			setback = &prompt.Rework{Draft: text, Feedback: verdict.Feedback}
		}
		return fmt.Errorf("job %d was rejected twice", n)
	})
	if err != nil {
		return traffic{}, err
	}
	return r.models.traffic(), r.models.expect(2 * scheduleReviews)
}
