package main

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

const (
	sharedSlots = 8
	wideWindow  = 1000
	rivalJobs   = 240
	rivalTask   = "This one came later."
)

// shares submits a batch behind a wide one, on two workers, and counts its part of the calls until its last.
func shares(ctx context.Context, b *bench, on backend) (rows []row, err error) {
	for _, c := range []struct {
		rival       string
		priority    tasks.Priority
		jobs        int
		least, most float64
	}{
		{"An equal batch", tasks.PriorityNormal, rivalJobs, 0.45, 0.55},
		{"A batch of high priority", tasks.PriorityHigh, rivalJobs, 0.85, 0.95},
		{"A batch of low priority", tasks.PriorityLow, rivalJobs / 6, 0.05, 0.15},
	} {
		share, err := shareBehindAWideBatch(ctx, b, on, c.priority, c.jobs)
		if err != nil {
			return nil, err
		}
		// In order of arrival, the rival would get at most its own window of calls for each wide one.
		inOrder := float64(2*sharedSlots) / (2*sharedSlots + wideWindow)
		rows = append(rows, newRow(c.rival+" behind one with max_workers 1,000", "%.2f of the calls (%.2f in order of arrival, by arithmetic)", share, inOrder).
			against(fmt.Sprintf("%.2f to %.2f", c.least, c.most), c.least <= share && share <= c.most))
	}
	return rows, nil
}

func shareBehindAWideBatch(ctx context.Context, b *bench, on backend, priority tasks.Priority, jobs int) (float64, error) {
	var lastCall atomic.Int64
	r, err := b.newRig(ctx, on, script{draftTime: 100 * time.Millisecond, onDraft: func(prompt string, callsBefore int) {
		if strings.Contains(prompt, rivalTask) {
			lastCall.Store(int64(callsBefore + 1))
		}
	}})
	if err != nil {
		return 0, err
	}
	defer r.close()
	if _, err := r.serve(ctx, sharedSlots/2, "worker", "worker"); err != nil {
		return 0, err
	}
	if _, err := r.client.Enqueue(ctx, tasks.Submission{Tasks: specs(3*wideWindow, unreviewed), MaxWorkers: wideWindow}); err != nil {
		return 0, err
	}
	if err := until(ctx, "the wide batch is under way", func() bool { return r.models.traffic().calls >= 2*sharedSlots }); err != nil {
		return 0, err
	}

	rival := tasks.Submission{Tasks: specs(jobs, unreviewed), Priority: priority}
	for i := range rival.Tasks {
		rival.Tasks[i].Task += rivalTask
	}
	before := r.models.traffic().calls
	batch, err := r.client.Enqueue(ctx, rival)
	if err == nil {
		_, err = r.client.Wait(ctx, batch.ID, redraft.WaitOptions{})
	}
	return float64(jobs) / float64(int(lastCall.Load())-before), err
}
