package ledger

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/store"
)

// Format is the newest stored format that this program reads. It reads every earlier one too.
//
// A batch that requires no feature is stored in format 1, and any other in format 2. The store's own
// number is that of the newest format that it has held.
const Format = 2

// ErrNewer marks a store in a format after [Format], which this program must leave alone.
var ErrNewer = errors.New("a newer Redraft wrote this store")

// parseFormat returns the store's format, or 0 if the store has never held a batch.
func parseFormat(record store.Record) (int, error) {
	if !record.Exists() {
		return 0, nil
	}
	format, err := strconv.Atoi(string(record.Value))
	if err != nil || format < 1 || format > Format {
		return 0, fmt.Errorf("%w (format %s, and this one reads up to %d); upgrade Redraft", ErrNewer, record.Value, Format)
	}
	return format, nil
}

// readFormat returns the store's format and its clock.
func (l *Ledger) readFormat(ctx context.Context) (int, time.Time, error) {
	record, now, err := l.get(ctx, formatKey)
	if err != nil {
		return 0, now, err
	}
	format, err := parseFormat(record)
	return format, now, err
}

// PrefersFormat2 reports whether a batch may use format 2 merely to save space. It may if the store
// is already raised, or is a new local one that no format-1 process serves.
func (l *Ledger) PrefersFormat2(ctx context.Context) (bool, error) {
	format, now, err := l.readFormat(ctx)
	if err != nil || format != 0 || !l.local {
		return format >= 2, err
	}
	old, err := l.format1Processes(ctx, now)
	return err == nil && len(old) == 0, err
}

// requireNoFormat1Process refuses to raise the store while that would stop a running process.
func (l *Ledger) requireNoFormat1Process(ctx context.Context, now time.Time, features []string) error {
	old, err := l.format1Processes(ctx, now)
	if err != nil || len(old) == 0 {
		return err
	}
	return fault.Invalidf("the batch needs %s, and an older Redraft that would ignore that is running: %s; "+
		"upgrade or stop each, and submit again (one that was killed counts for %v more)",
		describeFeatures(features), strings.Join(old, ", "), presenceTime)
}

// format1Processes names the live processes that read only format 1.
func (l *Ledger) format1Processes(ctx context.Context, now time.Time) ([]string, error) {
	fleet, err := l.Fleet(ctx, now)
	return fleet.format1Names(), err
}

func (f Fleet) format1Names() (names []string) {
	for _, process := range f {
		if process.Format < 2 {
			names = append(names, fmt.Sprintf("pid %d on %s", process.PID, process.Host))
		}
	}
	return names
}

// RequireUpgradedFleet refuses an action while a process of the first release, which would get it wrong,
// may work on the batch.
func (t *Txn) RequireUpgradedFleet(ctx context.Context, action string) error {
	if t.layout != format1 {
		return nil
	}
	fleet, err := t.ledger.Fleet(ctx, t.Now)
	if old := fleet.For(t.ID).format1Names(); len(old) > 0 {
		return fault.Conflictf("an older Redraft that cannot handle %s is running: %s; "+
			"upgrade or stop each, and try again (one that was killed counts for %v more)", action, strings.Join(old, ", "), presenceTime)
	}
	return err
}

// A layout gives the names under which a batch of one format is stored.
//
// A format-1 program that opened the store before it was raised may still be running. It deletes a batch
// that it cannot decode, and removes the index entries of one that it cannot find. So format 2 has a
// record, a list and sweeper entries under names that such a program never writes.
type layout int

const (
	format1 layout = 1
	format2 layout = 2
)

var layouts = []layout{format1, format2}

// format2Suffix ends the sweeper's entries of format 2. A format-1 program parses such a member to an id
// that is spelled differently, so its attempt to remove the member misses.
const format2Suffix = ":2"

func layoutOf(batch *Batch) layout {
	if len(batch.Features) > 0 {
		return format2
	}
	return format1
}

func (f layout) batchKey(batch string) store.Key {
	if f == format2 {
		return store.Key{Space: batch, Name: "batch2"}
	}
	return store.Key{Space: batch, Name: "batch"}
}

// batchesIndex lists the format's batches by time of submission.
func (f layout) batchesIndex() store.Key {
	if f == format2 {
		return store.Key{Space: shared, Name: "batches2"}
	}
	return store.Key{Space: shared, Name: "batches"}
}

// member spells a job or a batch for the sweeper's indexes.
func (f layout) member(id JobID) string {
	if f == format2 {
		return id.Batch + "." + strconv.Itoa(id.N) + format2Suffix
	}
	return id.String()
}

// parseMember reverses [layout.member] for either format.
func parseMember(member string) JobID {
	id, _ := ParseID(strings.TrimSuffix(member, format2Suffix))
	return id
}

// batchKeys lists both places where a batch's record may be, so that one read finds it.
func batchKeys(batch string) []store.Key {
	return []store.Key{format1.batchKey(batch), format2.batchKey(batch)}
}

// pickBatch chooses from the records that were read for [batchKeys].
func pickBatch(records []store.Record) (store.Record, layout) {
	if records[1].Exists() {
		return records[1], format2
	}
	return records[0], format1
}

// expectNoBatch lets tx through only if the space holds no batch of either format.
func expectNoBatch(tx *store.Tx, space string) {
	for _, key := range batchKeys(space) {
		tx.Expect(key, 0)
	}
}

// unmarkMember takes a job or a batch out of an index, whatever its format.
func unmarkMember(tx *store.Tx, index store.Key, id JobID) {
	tx.Unmark(index, format1.member(id))
	tx.Unmark(index, format2.member(id))
}
