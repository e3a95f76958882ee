package openai

import (
	"context"
	"net/http"
	"slices"
	"sync"
)

// roundsPerRaise is how many times the limit must be filled with good replies before it rises by one.
// A raise that goes too far wastes every request in flight, so it comes slowly.
const roundsPerRaise = 4

// A limiter bounds the requests in flight to one server. It has no limit until the server is crowded;
// then it halves the limit, and raises it again by degrees.
type limiter struct {
	mu              sync.Mutex
	limit, inFlight int
	waiting         []chan slot
	// admitted counts all requests, and loweredAt is its value when the limit last fell.
	admitted, loweredAt int
	// successes are those since the limit last changed.
	successes int
}

// A slot is one request's permission to be in flight.
type slot struct {
	number int
	// inFlight is the count when it began, with itself.
	inFlight int
}

// limiters has a limiter for each client and server, since the models of a server share its memory.
var limiters sync.Map

func limiterFor(config Config) *limiter {
	type key struct {
		client *http.Client
		host   string
	}
	shared, _ := limiters.LoadOrStore(key{config.HTTP, config.URL.Host}, new(limiter))
	return shared.(*limiter)
}

// acquire waits for a slot, in order of arrival. A request that is sent again goes first.
func (l *limiter) acquire(ctx context.Context, again bool) (slot, error) {
	granted := make(chan slot, 1)
	l.mu.Lock()
	if again {
		l.waiting = slices.Insert(l.waiting, 0, granted)
	} else {
		l.waiting = append(l.waiting, granted)
	}
	l.admit()
	l.mu.Unlock()

	select {
	case s := <-granted:
		return s, nil
	case <-ctx.Done():
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.waiting, granted); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
		return slot{}, ctx.Err()
	}
	return <-granted, nil
}

// release frees a slot. It reports whether the request was refused for lack of room while others were
// in flight, so that it may fit when sent again.
func (l *limiter) release(s slot, succeeded, noRoom bool) (crowded bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	crowded = noRoom && (s.inFlight > 1 || l.admitted > s.number)
	switch {
	case s.number <= l.loweredAt: // It began under an earlier limit, and says nothing about this one.
	case crowded:
		l.limit = max(max(s.inFlight, l.inFlight)/2, 1)
		l.loweredAt, l.successes = l.admitted, 0
	case succeeded && l.limit > 0:
		if l.successes++; l.successes >= roundsPerRaise*l.limit {
			l.limit, l.successes = l.limit+1, 0
		}
	}
	l.inFlight--
	l.admit()
	return crowded
}

func (l *limiter) admit() {
	for len(l.waiting) > 0 && (l.limit == 0 || l.inFlight < l.limit) {
		l.admitted++
		l.inFlight++
		l.waiting[0] <- slot{number: l.admitted, inFlight: l.inFlight}
		l.waiting = l.waiting[1:]
	}
}
