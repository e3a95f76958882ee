package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/redraft/redraft/internal/store"
)

var (
	failingEvents  = store.Key{Space: outbox, Name: "failing"}
	droppedEvents  = store.Key{Space: outbox, Name: "dropped"}
	lastFailureKey = store.Key{Space: outbox, Name: "last-failure"}
	lastDropKey    = store.Key{Space: outbox, Name: "last-drop"}
)

// An Event is an entry of the outbox.
type Event struct {
	ID   string          `json:"-"`
	Body json.RawMessage `json:"body"`
	// Due is when the next try may begin.
	Due      time.Time `json:"due"`
	Failures int       `json:"failures,omitempty"`

	version store.Version
}

// DueEvents returns the ids of up to limit events that may be tried now: the longest overdue, or the newest.
func (l *Ledger) DueEvents(ctx context.Context, limit int, newest bool) ([]string, error) {
	now, err := l.Now(ctx)
	if err != nil {
		return nil, err
	}
	return l.members(ctx, dueEventsIndex, store.Span{Max: score(now), Limit: limit, Reverse: newest})
}

// LeaseEvent keeps other senders from an event for a time. It returns nil if another sender was first.
func (l *Ledger) LeaseEvent(ctx context.Context, id string, lease time.Duration) (*Event, error) {
	event, now, err := l.readEvent(ctx, id)
	switch {
	case err != nil || event.Due.After(now):
		return nil, err
	case event.Body == nil:
		return nil, l.DropEvent(ctx, event)
	}
	tx := store.NewTx()
	tx.MakesRoom = true // Sending the event removes it.
	event.putOff(tx, now.Add(lease))
	if err := l.store.Commit(ctx, tx); err != nil {
		return nil, unlessConflict(err)
	}
	event.version = tx.Stamp
	return event, nil
}

// readEvent returns an event with no Body if its record is gone or damaged.
func (l *Ledger) readEvent(ctx context.Context, id string) (*Event, time.Time, error) {
	record, now, err := l.get(ctx, eventKey(id))
	event := &Event{ID: id, version: record.Version}
	if decode(eventKey(id), record, event) != nil {
		event.Body, event.Due = nil, time.Time{}
	}
	return event, now, err
}

// EventSent removes an event that the receiver has taken.
func (l *Ledger) EventSent(ctx context.Context, event *Event) error {
	return unlessConflict(l.store.Commit(ctx, event.removal()))
}

// EventFailed has an event tried again after a delay.
func (l *Ledger) EventFailed(ctx context.Context, event *Event, cause string, delay time.Duration) error {
	now, err := l.Now(ctx)
	if err != nil {
		return err
	}
	tx := store.NewTx()
	if event.Failures++; event.Failures == 1 {
		tx.Add(failingEvents, 1)
	}
	event.putOff(tx, now.Add(delay))
	tx.Put(lastFailureKey, []byte(cause))
	return unlessConflict(l.store.Commit(ctx, tx))
}

// DropEvent gives up on an event.
func (l *Ledger) DropEvent(ctx context.Context, event *Event) error {
	now, err := l.Now(ctx)
	if err != nil {
		return err
	}
	tx := event.removal()
	if event.version != 0 {
		tx.Add(droppedEvents, 1)
		tx.Put(lastDropKey, encode(now.UTC()))
	}
	return unlessConflict(l.store.Commit(ctx, tx))
}

// dropUnsentEvents drops the events that nobody has tried to send for [outboxPatience].
func (l *Ledger) dropUnsentEvents(ctx context.Context, now time.Time) error {
	cutOff := now.Add(-outboxPatience)
	ids, err := l.members(ctx, dueEventsIndex, store.Span{Max: score(cutOff), Limit: 10_000})
	for _, id := range ids {
		event, _, err := l.readEvent(ctx, id)
		if err == nil && !event.Due.After(cutOff) {
			err = l.DropEvent(ctx, event)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (e *Event) putOff(tx *store.Tx, until time.Time) {
	e.Due = until.UTC()
	tx.Expect(eventKey(e.ID), e.version)
	tx.Put(eventKey(e.ID), encode(e))
	tx.Mark(dueEventsIndex, e.ID, score(until))
}

func (e *Event) removal() *store.Tx {
	tx := store.NewTx()
	tx.MakesRoom = true
	tx.Expect(eventKey(e.ID), e.version)
	tx.Delete(eventKey(e.ID))
	tx.Unmark(dueEventsIndex, e.ID)
	if e.version != 0 {
		tx.Add(waitingEvents, -1)
	}
	if e.Failures > 0 {
		tx.Add(failingEvents, -1)
	}
	return tx
}

// unlessConflict is for a change to an event, which is another sender's concern once that has changed it.
func unlessConflict(err error) error {
	if errors.Is(err, store.ErrConflict) {
		return nil
	}
	return err
}

// Backlog is the state of the outbox.
type Backlog struct {
	// Waiting counts the events in it, and Failing those of them that a try has failed for.
	Waiting, Failing int64
	LastFailure      string
	// Overdue is how long the next event has been due.
	Overdue time.Duration
	// Dropped counts the events that were ever given up, and DroppedLately says that one was within three days.
	Dropped       int64
	DroppedLately bool
}

// Backlog reads no event, so it is quick however many there are.
func (l *Ledger) Backlog(ctx context.Context) (Backlog, error) {
	snapshot, err := l.store.Get(ctx, store.Query{Records: []store.Key{lastFailureKey, lastDropKey}, Counters: outbox})
	if err != nil {
		return Backlog{}, err
	}
	var lastDrop time.Time
	_ = decode(lastDropKey, snapshot.Records[1], &lastDrop) // The next drop replaces a damaged record.
	backlog := Backlog{
		Waiting: snapshot.Counters[waitingEvents.Name], Failing: snapshot.Counters[failingEvents.Name], LastFailure: string(snapshot.Records[0].Value),
		Dropped: snapshot.Counters[droppedEvents.Name], DroppedLately: snapshot.Now.Sub(lastDrop) < outboxPatience,
	}
	due, err := l.store.Range(ctx, dueEventsIndex, store.Span{Max: score(snapshot.Now), Limit: 1})
	if len(due) > 0 {
		backlog.Overdue = snapshot.Now.Sub(time.UnixMicro(due[0].Score))
	}
	return backlog, err
}
