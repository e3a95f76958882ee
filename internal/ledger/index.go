package ledger

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// stateIndex lists a batch's jobs in one state. Queued and running share one, to spare a write at
// every claim.
func stateIndex(batch string, state tasks.State) store.Key {
	if state == tasks.Running {
		state = tasks.Queued
	}
	return store.Key{Space: batch, Name: string(state)}
}

// unreviewedIndex lists the results that a spot check left out.
func unreviewedIndex(batch string) store.Key { return store.Key{Space: batch, Name: "unreviewed"} }

// wakeIndex lists the jobs whose unit the batch must look at again.
func wakeIndex(batch string) store.Key { return store.Key{Space: batch, Name: "wake"} }

// batchIndexes names every index in a batch's space.
func batchIndexes() []string {
	names := []string{wakeIndex("").Name, deferredIndex("").Name, unreviewedIndex("").Name}
	for _, state := range tasks.States() {
		names = append(names, string(state))
	}
	return names
}

// InState returns, in order, up to limit of the jobs past after whose records are in a state.
// Asking for queued or running jobs returns both.
func (l *Ledger) InState(ctx context.Context, batch string, state tasks.State, after, limit int) ([]int, error) {
	return l.numbers(ctx, stateIndex(batch, state), after, limit)
}

// Unreviewed is [Ledger.InState] for the results that a spot check left out.
func (l *Ledger) Unreviewed(ctx context.Context, batch string, after, limit int) ([]int, error) {
	return l.numbers(ctx, unreviewedIndex(batch), after, limit)
}

// Woken returns the first of the jobs whose unit may have a step to release or skip.
func (l *Ledger) Woken(ctx context.Context, batch string, limit int) ([]int, error) {
	return l.numbers(ctx, wakeIndex(batch), 0, limit)
}

func (l *Ledger) numbers(ctx context.Context, index store.Key, after, limit int) ([]int, error) {
	return l.numbersUpTo(ctx, index, after, math.MaxInt32, limit)
}

func (l *Ledger) numbersUpTo(ctx context.Context, index store.Key, after, last, limit int) ([]int, error) {
	entries, err := l.store.Range(ctx, index, store.Span{Min: int64(after) + 1, Max: int64(last), Limit: limit})
	numbers := make([]int, len(entries))
	for i, entry := range entries {
		numbers[i] = int(entry.Score)
	}
	return numbers, err
}

// Wake has the batch look at a job's unit again.
func (t *Txn) Wake(n int) { t.tx.Mark(wakeIndex(t.ID), strconv.Itoa(n), int64(n)) }

// Settle takes a job off the list of woken ones. The update conflicts if the job has changed since it was read.
func (t *Txn) Settle(n int) {
	t.tx.Expect(jobKey(JobID{t.ID, n}), t.jobs[n].record.Version)
	t.tx.Unmark(wakeIndex(t.ID), strconv.Itoa(n))
}

// Ready is an entry of a local lane.
type Ready struct {
	Job   JobID
	Epoch int
	// Priority is the batch's, as it is stored.
	Priority tasks.Priority
}

// member pads the job's number, so that jobs which are released together start in input order.
func (r Ready) member() string {
	member := fmt.Sprintf("%s.%07d:%d", r.Job.Batch, r.Job.N, r.Epoch)
	if r.Priority != "" {
		member += ":" + string(r.Priority)
	}
	return member
}

// Ready returns all that may start in a local lane, oldest first. The clock of a local store is this host's.
func (l *Ledger) Ready(ctx context.Context, lane Lane) ([]Ready, error) {
	members, err := l.members(ctx, readyIndex(lane), store.Span{Max: score(time.Now()), Limit: math.MaxInt32})
	ready := make([]Ready, len(members))
	for i, member := range members {
		job, rest, _ := strings.Cut(member, ":")
		epoch, priority, _ := strings.Cut(rest, ":")
		ready[i].Job, _ = ParseID(job)
		ready[i].Epoch, _ = strconv.Atoi(epoch)
		ready[i].Priority = tasks.Priority(priority)
	}
	return ready, err
}

// LaneLengths returns how many jobs of all batches are queued in each lane, and the store's clock.
func (l *Ledger) LaneLengths(ctx context.Context) (map[Lane]int, time.Time, error) {
	snapshot, err := l.store.Get(ctx, store.Query{Counters: shared})
	lengths := map[Lane]int{}
	for lane, length := range snapshot.Counters {
		lengths[Lane(lane)] = int(length)
	}
	return lengths, snapshot.Now, err
}
