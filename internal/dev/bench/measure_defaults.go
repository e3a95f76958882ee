package main

import (
	"context"
	"strings"
)

// defaults compares the growth of the store for a batch whose tasks share a long system prompt, and for one
// with none. Both name a reviewer, which makes them format 2.
func defaults(ctx context.Context, b *bench, on backend) ([]row, error) {
	const count, guideBytes = 2000, 40_000
	r, err := b.newRig(ctx, on, script{})
	if err != nil {
		return nil, err
	}
	defer r.close()
	// The first batch pays for what is there only once.
	var sizes [3]int
	for i, guide := range []string{"", "", strings.Repeat("x", guideBytes)} {
		batch := batchOf(count, reviewed)
		for n := range batch.Tasks {
			batch.Tasks[n].SystemPrompt, batch.Tasks[n].Reviewer = guide, reviewerModel
		}
		if _, err := r.client.Enqueue(ctx, batch); err != nil {
			return nil, err
		}
		if sizes[i], err = r.storeBytes(ctx); err != nil {
			return nil, err
		}
	}
	without, with := float64(sizes[1]-sizes[0]), float64(sizes[2]-sizes[1])
	perTask := (with - without - guideBytes) / count
	return []row{
		newRow("Store size of 2,000 tasks that share a default of 40 KB", "%.0f KB (%.0f KB without it; one copy and %.0f bytes a task)",
			with/1024, without/1024, perTask).against("one copy and 100 bytes a task at most", perTask <= 100),
	}, nil
}
