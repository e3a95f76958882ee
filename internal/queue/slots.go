package queue

import (
	"context"
	"slices"
	"sync"

	"github.com/redraft/redraft/tasks"
)

// A lower priority gets one start in lowerShare, while it holds less than that share of the slots.
const lowerShare = 10

// priorities are as batches store them, the highest first.
var priorities = []tasks.Priority{tasks.PriorityHigh, "", tasks.PriorityLow}

// A backlog is one batch's deliveries that wait in a lane.
type backlog struct {
	batch    string
	priority tasks.Priority
	length   int
}

// slots are a process's slots for one lane. They hold the rule by which batches share them, on both back ends.
// One goroutine chooses, and any may take and give back.
type slots struct {
	size int
	// freed is signalled when a slot is given back.
	freed chan struct{}
	// inUse has a token for each slot that is taken.
	inUse chan struct{}
	// passedOver counts the starts that went to others while each priority waited, since its own last.
	passedOver map[tasks.Priority]int

	mu   sync.Mutex
	held usage
	// stalled are the batches that could not use a slot, since the last slot that was used came back.
	stalled map[string]bool
}

// usage counts slots by batch and by priority.
type usage struct {
	byBatch    map[string]int
	byPriority map[tasks.Priority]int
}

func newUsage() usage { return usage{map[string]int{}, map[tasks.Priority]int{}} }

func (u usage) add(batch string, priority tasks.Priority, n int) {
	u.byPriority[priority] += n
	if u.byBatch[batch] += n; u.byBatch[batch] == 0 {
		delete(u.byBatch, batch)
	}
}

func newSlots(size int) *slots {
	return &slots{
		size: size, freed: make(chan struct{}, 1), inUse: make(chan struct{}, size),
		passedOver: map[tasks.Priority]int{}, held: newUsage(), stalled: map[string]bool{},
	}
}

func (s *slots) free() int { return s.size - len(s.inUse) }

// awaitFree reports whether a slot came free before ctx ended.
func (s *slots) awaitFree(ctx context.Context) bool {
	for s.free() == 0 && ctx.Err() == nil {
		select {
		case <-s.freed:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// take waits for a slot, and counts it as the batch's until it is given back.
func (s *slots) take(batch string, priority tasks.Priority) (giveBack func(stalled bool)) {
	s.inUse <- struct{}{}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held.add(batch, priority, 1)
	return func(stalled bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.held.add(batch, priority, -1)
		if stalled {
			s.stalled[batch] = true
		} else {
			clear(s.stalled)
		}
		<-s.inUse
		ring(s.freed)
	}
}

// choose returns, for up to limit of the free slots, the backlog that each goes to. That is the one which
// holds the fewest slots, among those of the priority whose turn it is, so long calls get no more than short ones.
//
// The backlogs come in the order of their last turns, which settles ties. Each that is chosen is shortened
// and moved to the end.
func (s *slots) choose(waiting []*backlog, limit int) (chosen []*backlog) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() { // They count again when they are taken.
		for _, b := range chosen {
			s.held.add(b.batch, b.priority, -1)
		}
	}()
	for range min(s.free(), limit) {
		candidates := s.candidates(waiting)
		if len(candidates) == 0 {
			break
		}
		priority := s.nextPriority(candidates)
		candidates = slices.DeleteFunc(candidates, func(b *backlog) bool { return b.priority != priority })
		best := slices.MinFunc(candidates, func(a, b *backlog) int { return s.held.byBatch[a.batch] - s.held.byBatch[b.batch] })
		best.length--
		s.held.add(best.batch, best.priority, 1)
		at := slices.Index(waiting, best)
		waiting, chosen = append(slices.Delete(waiting, at, at+1), best), append(chosen, best)
	}
	return chosen
}

// candidates returns the backlogs that have a delivery left, without the stalled ones unless there is no other.
func (s *slots) candidates(waiting []*backlog) []*backlog {
	left := slices.DeleteFunc(slices.Clone(waiting), func(b *backlog) bool {
		return b.length == 0 || !slices.Contains(priorities, b.priority) // A later release may have more.
	})
	if slices.ContainsFunc(left, func(b *backlog) bool { return !s.stalled[b.batch] }) {
		return slices.DeleteFunc(left, func(b *backlog) bool { return s.stalled[b.batch] })
	}
	return left
}

// nextPriority gives the turn to the highest priority that waits, unless a lower one is owed its share.
func (s *slots) nextPriority(candidates []*backlog) tasks.Priority {
	rivals := slices.DeleteFunc(slices.Clone(priorities), func(p tasks.Priority) bool {
		return !slices.ContainsFunc(candidates, func(b *backlog) bool { return b.priority == p })
	})
	owed := slices.IndexFunc(rivals[1:], func(p tasks.Priority) bool {
		return s.passedOver[p] >= lowerShare-1 && s.held.byPriority[p]*lowerShare < s.size
	})
	next := rivals[owed+1]
	for _, p := range rivals {
		s.passedOver[p]++
	}
	s.passedOver[next] = 0
	return next
}

// ring signals a buffered channel, unless that is full.
func ring(bell chan struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}
