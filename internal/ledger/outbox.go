package ledger

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// The outbox has a space of its own, so that an event outlives its batch and the first release never meets one.
const outbox = "outbox"

// outboxPatience bounds the outbox where nobody sends. Events are written for this long after a sender was
// last seen, and one that is overdue by this much is dropped. It covers a fleet that is down for a weekend.
const outboxPatience = 72 * time.Hour

var (
	senderSeenKey  = store.Key{Space: outbox, Name: "sender-seen"}
	dueEventsIndex = store.Key{Space: outbox, Name: "due"}
	waitingEvents  = store.Key{Space: outbox, Name: "waiting"}
)

func eventKey(id string) store.Key { return store.Key{Space: outbox, Name: "event/" + id} }

// pauseKey holds what tells the batch's last reported pause from another. It is apart from the batch's
// record, of which the first release would erase it.
func pauseKey(batch string) store.Key { return store.Key{Space: batch, Name: "pause"} }

// The types of event.
const (
	batchFinished = "batch.finished"
	batchPaused   = "batch.paused"
	jobHeld       = "job.held"
)

// A heldJob is the data of a job.held event. It has its batch's name and labels, by which a receiver can tell whom to ask.
type heldJob struct {
	ID        string       `json:"id"`
	Attempt   int          `json:"attempt"`
	BatchName string       `json:"batch_name"`
	Labels    tasks.Labels `json:"labels"`
}

// EnableOutbox has this ledger write events even if no sender has been seen. Call it before any other method.
func (l *Ledger) EnableOutbox() { l.outboxEnabled = true }

// AnnounceSender has every process write events, whatever its own settings.
func (l *Ledger) AnnounceSender(ctx context.Context) error {
	now, err := l.Now(ctx)
	if err != nil {
		return err
	}
	tx := store.NewTx()
	tx.Put(senderSeenKey, encode(now.UTC()))
	return l.store.Commit(ctx, tx)
}

// WantsEvents reports whether events are to be written.
func (l *Ledger) WantsEvents(ctx context.Context) (bool, error) {
	if l.outboxEnabled {
		return true, nil
	}
	record, now, err := l.get(ctx, senderSeenKey)
	var seen time.Time
	return decode(senderSeenKey, record, &seen) == nil && now.Sub(seen) < outboxPatience, err
}

// WroteEvents reports whether this ledger may have written an event.
func (l *Ledger) WroteEvents() bool { return l.wroteEvents.Load() }

// ReportFinish adds a batch.finished event to the update that stores the finish.
func (t *Txn) ReportFinish(batch tasks.Batch) {
	t.tx.Delete(pauseKey(t.ID)) // After a retry, any pause is a new one.
	addEvent(t, batchFinished, batch)
}

// ReportPause adds a batch.paused event to the update, unless the last one was for the same pause.
func (t *Txn) ReportPause(ctx context.Context, batch tasks.Batch, pause string) error {
	last, _, err := t.ledger.get(ctx, pauseKey(t.ID))
	if err != nil || string(last.Value) == pause {
		return err
	}
	t.RelyOnBatch()
	t.tx.Expect(pauseKey(t.ID), last.Version)
	t.tx.Put(pauseKey(t.ID), []byte(pause))
	addEvent(t, batchPaused, batch)
	return nil
}

// reportHeld adds a job.held event for each job that the update leaves with a new draft for a person.
func (t *Txn) reportHeld(ctx context.Context) error {
	var held []heldJob
	for n, loaded := range t.jobs {
		if attempt := heldAttempt(&loaded.job); attempt != 0 && attempt != loaded.before.heldAttempt {
			held = append(held, heldJob{ID: JobID{t.ID, n}.String(), Attempt: attempt, BatchName: t.Batch.Name})
		}
	}
	if len(held) == 0 {
		return nil
	}
	if wanted, err := t.ledger.WantsEvents(ctx); !wanted {
		return err
	}
	labels, err := t.ledger.Labels(ctx, t.ID)
	if err != nil {
		return err
	}
	for _, job := range held {
		job.Labels = labels
		addEvent(t, jobHeld, job)
	}
	return nil
}

// addEvent stores the whole body, so that every try sends the same one, whatever becomes of the batch.
func addEvent[Data any](t *Txn, eventType string, data Data) {
	body := struct {
		Type      string    `json:"type"`
		Timestamp time.Time `json:"timestamp"`
		Data      Data      `json:"data"`
	}{eventType, t.Now, data}
	id := "msg_" + uuid.NewString()
	t.tx.Put(eventKey(id), encode(Event{Body: encode(body), Due: t.Now}))
	t.tx.Mark(dueEventsIndex, id, score(t.Now))
	t.tx.Add(waitingEvents, 1)
	t.ledger.wroteEvents.Store(true)
}
