package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/redraft/redraft/internal/ledger"
)

// These bound one commit over many jobs, and the inputs that it reads, except that a unit is never split.
const (
	jobsPerCommit  = 200
	bytesPerCommit = 4 << 20
)

// Advance moves a batch as far as it can go now: it releases jobs into the window, skips those that
// cannot run, carries out a cancel, and notes the finish. Anyone may call it at any time.
func (e *Engine) Advance(ctx context.Context, batch string) (err error) {
	for more := true; more && err == nil; {
		more, err = e.advanceOnce(ctx, batch, 0)
	}
	return err
}

// advanceOnce makes one commit, and reports whether another may do more. If the batch does not move, it
// can put off the sweeper's next look.
func (e *Engine) advanceOnce(ctx context.Context, batch string, putOff time.Duration) (more bool, err error) {
	texts := ledger.Texts{}
	t, err := e.ledger.Update(ctx, batch, ledger.Want{Counters: true}, func(t *ledger.Txn) (err error) {
		if putOff > 0 {
			t.PutOffBatch(putOff)
		}
		switch more = false; {
		case t.Counters.Finished(&t.Batch):
			t.Batch.Finished = cmp.Or(t.Batch.Finished, t.Now)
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
