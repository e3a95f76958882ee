package ledger

import (
	"context"
	"time"

	"github.com/redraft/redraft/internal/store"
)

// bookAhead is how far ahead a turn may be booked. One that goes unused delays the rest no longer.
const bookAhead = time.Second

// A Booking is a run of turns: times at which calls may start, by this host's clock.
type Booking struct {
	Turns []time.Time
	// RetryAt says when to ask again, if no turn was soon enough to book.
	RetryAt time.Time
}

// BookTurns books the next turns, gap apart, under a rate limit that all processes share. It books as
// many of those wanted as come soon. The limit's record is the time of the last turn that anyone has booked.
func (l *Ledger) BookTurns(ctx context.Context, limit string, gap time.Duration, wanted int) (booking Booking, err error) {
	key := store.Key{Space: shared, Name: "rate/" + limit}
	err = untilStored(func() error {
		record, now, err := l.get(ctx, key)
		if err != nil {
			return err
		}
		var last time.Time
		_ = decode(key, record, &last) // A damaged record is overwritten, at the cost of one early turn.

		booking = Booking{}
		hostNow, wait := time.Now(), max(last.Add(gap).Sub(now), 0)
		for ; wait <= bookAhead && len(booking.Turns) < wanted; wait += gap {
			booking.Turns, last = append(booking.Turns, hostNow.Add(wait)), now.Add(wait)
		}
		if len(booking.Turns) == 0 {
			booking.RetryAt = hostNow.Add(wait - bookAhead)
			return nil
		}
		tx := store.NewTx()
		tx.Expect(key, record.Version)
		tx.Put(key, encode(last))
		return l.store.Commit(ctx, tx)
	})
	if err != nil {
		return Booking{}, err
	}
	return booking, nil
}
