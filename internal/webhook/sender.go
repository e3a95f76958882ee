package webhook

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redraft/redraft/internal/ledger"
)

const (
	// slots is how many tries a process makes at once.
	slots     = 16
	pollEvery = 500 * time.Millisecond
	tryTime   = 15 * time.Second
	// leaseTime outlasts a try, so a second process takes an event over only from a dead one.
	leaseTime = tryTime + 5*time.Second
	// failureRest keeps a long outbox and a dead receiver from loading the store, which the jobs need.
	failureRest   = time.Second
	announceEvery = 10 * time.Minute
	// stopTime is how long a process that stops goes on sending.
	stopTime = 3 * time.Second

	firstDelay, longestDelay = 5 * time.Second, time.Hour
	// maxTries makes the delays add up to just over a day.
	maxTries = 34
)

// delayAfter returns how long an event waits after it has failed that many times.
func delayAfter(failures int) time.Duration {
	return min(firstDelay<<min(failures-1, 16), longestDelay)
}

// A Sender empties the outbox. Any number may work on one store.
type Sender struct {
	ledger   *ledger.Ledger
	receiver *Receiver
	log      *slog.Logger

	// It stops in two steps: it looks for no more events (polling), and then cuts off its tries (posting).
	polling, posting         context.Context
	stopPolling, stopPosting context.CancelFunc
	busy                     sync.WaitGroup
	failing                  atomic.Bool
}

// Start starts a sender, which runs until [Sender.Stop]. Once it returns, other processes write events too.
func Start(ctx context.Context, l *ledger.Ledger, receiver *Receiver, log *slog.Logger) *Sender {
	s := &Sender{ledger: l, receiver: receiver, log: log}
	s.posting, s.stopPosting = context.WithCancel(context.WithoutCancel(ctx))
	s.polling, s.stopPolling = context.WithCancel(s.posting)
	var announced time.Time
	announce := func(ctx context.Context) {
		// The wall clock also counts the time for which this host was asleep.
		if now := time.Now().Round(0); now.Sub(announced).Abs() > announceEvery && l.AnnounceSender(ctx) == nil {
			announced = now
		}
	}
	announce(ctx)
	s.busy.Go(func() {
		for taken := make(chan struct{}, slots); s.polling.Err() == nil; {
			announce(s.polling)
			s.poll(taken)
		}
	})
	return s
}

// poll starts a try for each of a page of due events, as slots come free. The sweeper reports a store in trouble.
func (s *Sender) poll(taken chan struct{}) {
	const page = 4 * slots
	ids, _ := s.ledger.DueEvents(s.polling, page, false)
	for _, id := range ids {
		select {
		case taken <- struct{}{}:
		case <-s.polling.Done():
			return
		}
		s.busy.Go(func() {
			defer func() { <-taken }()
			if !s.try(id) {
				s.rest(failureRest)
			}
		})
	}
	if len(ids) < page {
		s.rest(pollEvery)
	}
}

func (s *Sender) rest(d time.Duration) {
	select {
	case <-time.After(d):
	case <-s.polling.Done():
	}
}

// Stop sends what is due, newest first so that this process's last event is among it. It gives up after
// a failure or three seconds, and leaves the rest to the next sender.
func (s *Sender) Stop() {
	s.stopPolling()
	defer s.stopPosting()
	defer time.AfterFunc(stopTime, s.stopPosting).Stop()
	for failed := new(atomic.Bool); !failed.Load(); {
		ids, _ := s.ledger.DueEvents(s.posting, slots, true)
		if len(ids) == 0 {
			break
		}
		var tries sync.WaitGroup
		for _, id := range ids {
			tries.Go(func() {
				if !s.try(id) {
					failed.Store(true)
				}
			})
		}
		tries.Wait()
	}
	s.busy.Wait()
	s.receiver.transport.CloseIdleConnections()
}

// try sends an event unless another sender has it, and reports whether all went well.
func (s *Sender) try(id string) bool {
	event, err := s.ledger.LeaseEvent(s.posting, id, leaseTime)
	if event == nil {
		return err == nil
	}
	posting, cancel := context.WithTimeout(s.posting, tryTime)
	defer cancel()
	failure := s.receiver.post(posting, event.ID, event.Body)
	s.report(failure)

	// The outcome of a try that was cut off is stored too. If storing fails, the event is sent again after its lease.
	storing, cancel := context.WithTimeout(context.WithoutCancel(s.posting), stopTime)
	defer cancel()
	switch tries := event.Failures + 1; {
	case failure == nil:
		err = s.ledger.EventSent(storing, event)
	case tries < maxTries:
		err = s.ledger.EventFailed(storing, event, failure.Error(), delayAfter(tries))
	default:
		s.log.Error("giving up on a webhook after a day of tries", "id", event.ID, "error", failure)
		err = s.ledger.DropEvent(storing, event)
	}
	return failure == nil && err == nil
}

// report logs a run of failures when it begins and when it ends.
func (s *Sender) report(failure error) {
	switch wasFailing := s.failing.Swap(failure != nil); {
	case failure != nil && !wasFailing:
		s.log.Warn("a webhook failed; it is stored and will be sent again", "error", failure)
	case failure == nil && wasFailing:
		s.log.Warn("the webhook receiver answers again")
	}
}
