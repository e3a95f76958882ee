package queue

import (
	"slices"
	"time"

	"github.com/redraft/redraft/internal/ledger"
)

// lifePerRow is how long a reading of a lane is used, for each of its rows. It keeps the cost of reading a long
// lane again and again to a few percent of a core.
const lifePerRow = 50 * time.Microsecond

// readyRows is a reading of a local lane, by batch.
type readyRows struct {
	// waiting is in the order of the batches' last turns, which outlasts a reading.
	waiting []*backlog
	byBatch map[string][]ledger.Ready
	left    int
	expires time.Time
}

// usable reports whether the reading has rows left, and is too new to have missed another batch for long.
func (r *readyRows) usable(now time.Time) bool { return r.left > 0 && now.Before(r.expires) }

// replace takes a new reading, whose rows are oldest first.
func (r *readyRows) replace(rows []ledger.Ready, now time.Time) {
	before := r.byBatch
	r.byBatch, r.left = map[string][]ledger.Ready{}, len(rows)
	r.expires = now.Add(max(time.Duration(len(rows))*lifePerRow, quickestPoll))
	for _, row := range rows {
		batch := row.Job.Batch
		if before[batch] == nil && r.byBatch[batch] == nil {
			r.waiting = append(r.waiting, &backlog{batch: batch, priority: row.Priority})
		}
		r.byBatch[batch] = append(r.byBatch[batch], row)
	}
	r.waiting = slices.DeleteFunc(r.waiting, func(b *backlog) bool { return r.byBatch[b.batch] == nil })
	for _, b := range r.waiting {
		b.length = len(r.byBatch[b.batch])
	}
}

// pop returns the oldest row of a batch that was chosen.
func (r *readyRows) pop(batch string) ledger.Ready {
	row := r.byBatch[batch][0]
	r.byBatch[batch], r.left = r.byBatch[batch][1:], r.left-1
	return row
}
