package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
)

// These bound one commit over many jobs, and the inputs that it reads, except that a unit is never split.
const (
	jobsPerCommit  = 200
	bytesPerCommit = 4 << 20
)

// A rebuild has to be repeated when a job moves, or a damaged one is replaced, while it counts.
const mostRebuilds = 3

// Advance moves a batch as far as it can go now: it releases jobs into the window, skips those that
// cannot run, carries out a cancel, and notes the finish. Anyone may call it at any time.
func (e *Engine) Advance(ctx context.Context, batch string) (err error) {
	for more := true; more && err == nil; {
		more, err = e.advanceOnce(ctx, batch, 0)
	}
	return err
}

// errOutOfStep reports counters or indexes that disagree with the batch's records.
var errOutOfStep = errors.New("its counters or indexes disagree with its jobs, as when Redis evicts a key; " +
	"set maxmemory-policy to noeviction, and try again")

// advanceOnce is [Engine.advanceStep], which it repeats a few times if the batch must first be rebuilt.
func (e *Engine) advanceOnce(ctx context.Context, batch string, putOff time.Duration) (more bool, err error) {
	for rebuilds := 0; ; rebuilds++ {
		if more, err = e.advanceStep(ctx, batch, putOff, rebuilds > 0); !errors.Is(err, errOutOfStep) {
			return more, err
		}
		if rebuilds == mostRebuilds {
			return false, fmt.Errorf("batch %s: %w", batch, err)
		}
		if err := e.ledger.Rebuild(ctx, batch); err != nil {
			return false, err
		}
	}
}

// advanceStep makes one commit, and reports whether another may do more. If the batch does not move, it
// can put off the sweeper's next look.
func (e *Engine) advanceStep(ctx context.Context, batch string, putOff time.Duration, rebuilt bool) (more bool, err error) {
	texts := loop.Texts{}
	t, err := e.ledger.Update(ctx, batch, ledger.Want{Counters: true}, func(t *ledger.Txn) (err error) {
		if putOff > 0 {
			t.PutOffBatch(putOff)
		}
		switch more = false; {
		case t.Miscounted() && t.Batch.Cancelled: // Cancelling first stills the jobs for the count.
			more, err = e.cancelSome(ctx, t)
		case t.Miscounted() && !rebuilt:
			err = errOutOfStep
		case t.Miscounted(): // Its jobs moved during the count. The end of each brings another try.
		case t.Counters.Finished(&t.Batch):
			err = e.finish(ctx, t)
		case t.Batch.Cancelled:
			more, err = e.cancelSome(ctx, t)
		default:
			more, err = e.release(ctx, t, texts)
		}
		return err
	})
	if err != nil {
		return false, err
	}
	e.deliver(ctx, t, texts)
	return more, nil
}
