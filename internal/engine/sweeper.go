package engine

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

const (
	sweepEvery = time.Second
	trashEvery = 60 // Sweeps.
	sweepLimit = 1000
	// routineTime is how long one sweep goes on with each kind of routine look. The rest stay due, so
	// that a lease that lapses meanwhile waits for one short sweep at most.
	routineTime = 500 * time.Millisecond
	// A job or a batch that was found in order is looked at again after this at most. Any change to it
	// brings that forward.
	longestPutOff = time.Minute
	// looksPerSecond is about how many of a lane's queued jobs the fleet looks at, however many there are.
	looksPerSecond = 50
	// leaseGrace is how long the store must have been in reach before a lapsed lease counts. Its
	// holder may have been cut off from the store as well, or asleep with this host.
	leaseGrace = 4 * time.Second
)

// A sweeper recovers what dead processes and lost deliveries leave behind. Every worker has one, and any
// number may sweep at once.
type sweeper struct {
	engine *Engine
	worker *Worker
	// steadySince is when the present run of good sweeps began, by the store's clock, and last is when
	// the latest ended.
	steadySince, last time.Time
	failing           bool
	lengths           map[ledger.Lane]int
}

func (w *Worker) sweepUntilStopped() {
	s := sweeper{engine: w.engine, worker: w}
	w.tendLanes(nil)
	for round := 0; ; round++ {
		s.report(s.sweep(w.serving, round))
		if !sleep(w.serving, sweepEvery) {
			return
		}
	}
}

// report logs an outage of the store when it begins and when it ends.
func (s *sweeper) report(err error) {
	switch {
	case s.worker.serving.Err() != nil:
	case errors.Is(err, ledger.ErrNewer):
		s.worker.stop(err)
	case err != nil && !s.failing:
		s.engine.log.Warn("the store is in trouble; finished replies are held until it takes them", "error", err)
	case err == nil && s.failing:
		s.engine.log.Warn("the store works again")
	}
	s.failing = err != nil
}

func (s *sweeper) sweep(ctx context.Context, round int) error {
	lengths, now, err := s.engine.ledger.LaneLengths(ctx)
	if err != nil {
		return err
	}
	s.lengths = lengths
	s.worker.tendLanes(lengths)
	// A process that was away announces at once. A failed announcement shows a store that fails only
	// writes, where leases cannot be renewed either.
	if s.failing || s.worker.presence.failing.Load() || now.Sub(s.last) > leaseGrace {
		if err := s.worker.announce(ctx); err != nil {
			return err
		}
		s.steadySince = now
		s.widenWindows(ctx)
	}
	began := time.Now()
	defer func() { s.last = now.Add(time.Since(began)) }()
	if round%trashEvery == 0 {
		s.worker.busy.Go(func() { _ = s.engine.ledger.EmptyTrash(ctx, now) }) // What is left waits for the next time.
	}

	due, err := s.engine.ledger.Due(ctx, now, sweepLimit)
	if err != nil {
		return err
	}
	steady := now.Sub(s.steadySince) >= leaseGrace
	if err := s.visitAll(ctx, due.Urgent, steady, nil); err != nil {
		return err
	}
	for _, routine := range [][]ledger.JobID{due.Batches, due.Sent} {
		if err := s.visitAll(ctx, routine, steady, time.After(routineTime)); err != nil {
			return err
		}
	}
	return nil
}

// visitAll starts no more visits once timeUp fires, which a nil channel never does.
func (s *sweeper) visitAll(ctx context.Context, ids []ledger.JobID, steady bool, timeUp <-chan time.Time) error {
	var visits errgroup.Group
	visits.SetLimit(fanOut)
	for _, id := range ids {
		select {
		case <-timeUp:
			return visits.Wait()
		default:
			visits.Go(func() error { return s.visit(ctx, id, steady) })
		}
	}
	return visits.Wait()
}

// widenWindows advances every batch, since this process has just added its slots to the fleet.
func (s *sweeper) widenWindows(ctx context.Context) {
	unfinished, _ := s.engine.ledger.Unfinished(ctx, sweepLimit) // Otherwise each is advanced when it is due.
	for _, batch := range unfinished {
		if s.worker.wants(batch) {
			s.worker.advanceSoon(batch)
		}
	}
}

func (s *sweeper) visit(ctx context.Context, id ledger.JobID, steady bool) (err error) {
	if id.N == 0 {
		var more bool
		if more, err = s.engine.advanceOnce(ctx, id.Batch, longestPutOff); more {
			s.worker.advanceSoon(id.Batch) // The rest may take long, and leases must not wait for it.
		}
	} else {
		err = s.recoverJob(ctx, id, steady)
	}
	if err == nil || IsTransient(err) {
		return err
	}
	if errors.Is(err, ledger.ErrUnsupported) {
		return nil // The entry stays for a process that has the feature.
	}
	if errors.Is(err, ledger.ErrDamaged) {
		s.engine.log.Error("cannot work on a damaged record", "job", id.String(), "error", err)
	}
	return s.engine.ledger.Abandon(ctx, id)
}

func (s *sweeper) recoverJob(ctx context.Context, id ledger.JobID, steady bool) error {
	texts := loop.Texts{}
	t, err := s.engine.ledger.Update(ctx, id.Batch, ledger.Want{Jobs: []int{id.N}}, func(t *ledger.Txn) error {
		switch job := t.Job(id.N); {
		case job.State == tasks.Running && steady && !job.Lease.Until.After(t.Now):
			job.Expire()
		case job.State == tasks.Queued && !job.NotBefore.After(t.Now):
			delivery := deliveryFor(t, id.N)
			switch pending, err := s.engine.queue.Pending(delivery); {
			case err != nil:
				return err
			case pending:
				t.PutOffJob(id.N, min(ledger.Revisit+time.Duration(s.lengths[delivery.Lane])*time.Second/looksPerSecond, longestPutOff))
			default: // It is missing, or was taken and never claimed.
				job.Resend()
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.worker.followUp(t, id.N, texts)
	return nil
}
