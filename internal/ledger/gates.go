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
		gates, _ := decodeGates(record)
		change(gates, now)
		tx := store.NewTx()
		if writeGates(tx, record, gates); tx.Empty() {
			return nil
		}
		return l.store.Commit(ctx, tx)
	})
}

// decodeGates returns open gates for a damaged record, which the next write replaces. A gate that
// should be shut is shut again by the next refusal.
func decodeGates(record store.Record) (gates gate.Table, damage error) {
	damage = decode(gatesKey, record, &gates)
	if damage != nil || gates == nil {
		return gate.Table{}, damage
	}
	return gates, nil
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
