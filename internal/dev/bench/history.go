package main

import (
	"context"
	"strconv"
)

const (
	smallBatch = 10_000
	largeBatch = 100_000
)

// A history is a store with one finished batch, and no process at work on it.
type history struct {
	*rig
	batch string
	// run is what "redraft run" took to finish the batch.
	run cost
}

type historyKey struct {
	on    backend
	count int
}

// history is made once a run and then shared, because it takes longer than any measure.
func (b *bench) history(ctx context.Context, on backend, count int) (*history, error) {
	key := historyKey{on, count}
	if h := b.histories[key]; h != nil {
		return h, nil
	}
	r, err := b.newRig(ctx, on, script{})
	if err != nil {
		return nil, err
	}
	h := &history{rig: r}
	if err := h.fill(ctx, count); err != nil {
		r.close()
		return nil, err
	}
	b.atClose(r.close)
	b.histories[key] = h
	return h, nil
}

// fill really runs every job. It skips the review, which would double the time.
func (h *history) fill(ctx context.Context, count int) error {
	const slots = 64
	file, err := h.taskFile(count)
	if err != nil {
		return err
	}
	if h.on == onRedis {
		fleet, err := h.serve(ctx, slots, "worker")
		if err != nil {
			return err
		}
		defer fleet[0].stop()
	}
	if h.run, err = h.command(ctx, "run", "-f", file, "--no-review", "--concurrency", strconv.Itoa(slots)); err != nil {
		return err
	}
	batch, err := h.newestBatch(ctx)
	if err != nil {
		return err
	}
	h.batch = batch.ID
	return h.models.expect(count)
}
