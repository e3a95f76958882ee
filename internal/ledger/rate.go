package ledger

import (
	"context"
	"time"

	"github.com/redraft/redraft/internal/store"
)

// bookAhead is how far ahead a turn may be booked. One that goes unused delays the rest no longer.
const bookAhead = time.Second

// TakeTurn finds the next start under a rate limit that all processes share, at least gap after the
// one before, and books it if that is soon. It returns when to start, or else when to ask again, by
// this host's clock.
func (l *Ledger) TakeTurn(ctx context.Context, limit string, gap time.Duration) (at time.Time, booked bool, err error) {
	key := store.Key{Space: shared, Name: "rate/" + limit}
	err = untilStored(func() error {
		record, now, err := l.get(ctx, key)
		if err != nil {
			return err
		}
		var last time.Time
		if err := decode(key, record, &last); err != nil {
			return err
		}
		wait := max(last.Add(gap).Sub(now), 0)
		at, booked = time.Now().Add(wait), wait <= bookAhead
		if !booked {
			at = at.Add(-bookAhead)
			return nil
		}
		tx := store.NewTx()
		tx.Expect(key, record.Version)
		tx.Put(key, encode(now.Add(wait)))
		return l.store.Commit(ctx, tx)
	})
	return at, booked, err
}
