package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/ledger"
)

const (
	// spareLife is how long after its time a spare turn may be used, and so how far back demand is counted.
	spareLife = time.Second
	// A limit counts as binding for bindingFor after its next free turn was more than bindingWait off.
	bindingWait = 250 * time.Millisecond
	bindingFor  = 3 * time.Second
	// rebookDelay is the pause after the store has failed a booking.
	rebookDelay = 250 * time.Millisecond
)

// A limiter hands out the turns of a rate limit that all processes share, in the order of asking.
//
// It books for all its waiting callers at once. Where the store is slower than the limit, it also keeps
// as many spare turns as were lately asked for, so that nobody waits for the store. A spare turn may be
// used late, which spoils the even spacing, so none is booked while the limit binds.
// No call starts before its turn, or within gap of this limiter's previous call.
type limiter struct {
	gap  time.Duration
	book func(wanted int) (ledger.Booking, error)
	// stopped ends the booking when it is done.
	stopped <-chan struct{}

	mu         sync.Mutex
	waiting    []chan time.Time
	spare      []time.Time
	asked      []time.Time // When callers came, within spareLife.
	lastStart  time.Time
	booking    bool // Whether refill is running.
	bindsUntil time.Time
	keepSpare  bool
}

// wait returns at the caller's turn, and reports whether that came before ctx ended.
func (l *limiter) wait(ctx context.Context) bool {
	turn := l.join()
	select {
	case start := <-turn:
		return sleep(ctx, time.Until(start))
	case <-ctx.Done():
		l.leave(turn)
		return false
	}
}

// join queues a caller, and returns the channel that will tell it when to start.
func (l *limiter) join() chan time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	turn := make(chan time.Time, 1)
	l.waiting, l.asked = append(l.waiting, turn), append(l.asked, time.Now())
	l.expire()
	l.handOut()
	if !l.booking && l.shortfall() > 0 {
		l.booking = true
		go l.refill()
	}
	return turn
}

func (l *limiter) leave(turn chan time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = slices.DeleteFunc(l.waiting, func(other chan time.Time) bool { return other == turn })
}

// refill books until nothing is lacking. Only one runs at a time: racing for one record, they would undo each other.
func (l *limiter) refill() {
	for wanted := l.nextBooking(); wanted > 0; wanted = l.nextBooking() {
		began := time.Now()
		booking, err := l.book(wanted)
		if err != nil {
			booking.RetryAt = time.Now().Add(rebookDelay)
		}
		l.stock(booking.Turns, time.Since(began))
		select {
		case <-time.After(time.Until(booking.RetryAt)):
		case <-l.stopped:
			return
		}
	}
}

// nextBooking returns how many turns to book. At zero, refill must end.
func (l *limiter) nextBooking() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expire()
	wanted := l.shortfall()
	l.booking = wanted > 0
	return wanted
}

func (l *limiter) stock(turns []time.Time, took time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(turns) == 0 || time.Until(turns[0]) > bindingWait {
		l.bindsUntil = time.Now().Add(bindingFor)
	}
	l.spare, l.keepSpare = append(l.spare, turns...), took > l.gap && time.Now().After(l.bindsUntil)
	l.handOut()
}

// The caller holds mu for the methods below.

// shortfall lets the spare turns run down to half before it asks for more, to keep bookings few.
func (l *limiter) shortfall() int {
	if l.keepSpare && 2*len(l.spare) < len(l.asked) {
		return len(l.waiting) + len(l.asked) - len(l.spare)
	}
	return len(l.waiting)
}

func (l *limiter) handOut() {
	for len(l.waiting) > 0 && len(l.spare) > 0 {
		l.lastStart = slices.MaxFunc([]time.Time{l.spare[0], l.lastStart.Add(l.gap), time.Now()}, time.Time.Compare)
		l.waiting[0] <- l.lastStart
		l.waiting, l.spare = l.waiting[1:], l.spare[1:]
	}
}

func (l *limiter) expire() {
	isOld := func(t time.Time) bool { return time.Since(t) > spareLife }
	l.spare, l.asked = slices.DeleteFunc(l.spare, isOld), slices.DeleteFunc(l.asked, isOld)
}
