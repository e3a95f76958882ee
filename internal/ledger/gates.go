package ledger

import (
	"bytes"
	"context"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/store"
)

// Gates returns the gates and the store's clock.
func (l *Ledger) Gates(ctx context.Context) (gates gate.Table, now time.Time, err error) {
	err = l.UpdateGates(ctx, func(read gate.Table, at time.Time) { gates, now = read, at })
	return gates, now, err
}

// UpdateGates reads the gates, calls change, and stores them if they have changed.
func (l *Ledger) UpdateGates(ctx context.Context, change func(gates gate.Table, now time.Time)) error {
	return untilStored(func() error {
		record, now, err := l.get(ctx, gatesKey)
		if err != nil {
			return err
		}
		gates := gate.Table{}
		if err := decode(gatesKey, record, &gates); err != nil {
			return err
		}
		change(gates, now)
		tx := store.NewTx()
		if writeGates(tx, record, gates); tx.Empty() {
			return nil
		}
		return l.store.Commit(ctx, tx)
	})
}

func writeGates(tx *store.Tx, read store.Record, gates gate.Table) {
	if len(gates) == 0 && !read.Exists() {
		return
	}
	if encoded := encode(gates); !bytes.Equal(encoded, read.Value) {
		tx.Expect(gatesKey, read.Version)
		tx.Put(gatesKey, encoded)
	}
}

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
