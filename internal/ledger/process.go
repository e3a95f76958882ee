package ledger

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/store"
)

const (
	// presenceTime is how long a process counts as alive after it has announced itself.
	presenceTime = 10 * time.Second
	maxProcesses = 10_000
	// minWindow keeps work ready for the first process to start.
	minWindow = 4
)

// A Process describes a live worker or reviewer. Its JSON is its member in the index, so one read
// gives the whole fleet.
type Process struct {
	ID      string       `json:"id"`
	Host    string       `json:"host"`
	PID     int          `json:"pid"`
	Started time.Time    `json:"started"`
	Slots   map[Lane]int `json:"slots"`
	// Accounts are the gate keys of every account that it may call.
	Accounts []string `json:"accounts"`
	// OwnModels are the gate keys of the models that it uses for tasks that name none.
	OwnModels []string `json:"own_models"`
	// Batches, unless nil, are the only ones that it works on.
	Batches []string `json:"batches"`
	// Format and Features say what it can work on. [Ledger.Announce] fills them in. A process that
	// reads only format 1 announces neither.
	Format   int      `json:"format,omitempty"`
	Features []string `json:"features,omitempty"`
}

// A Fleet is some live processes.
type Fleet []Process

// For returns the processes that may take a batch's jobs.
func (f Fleet) For(batch string) Fleet {
	return slices.DeleteFunc(slices.Clone(f), func(p Process) bool {
		return p.Batches != nil && !slices.Contains(p.Batches, batch)
	})
}

// Slots counts the slots of a lane.
func (f Fleet) Slots(lane Lane) int {
	slots := 0
	for _, process := range f {
		slots += process.Slots[lane]
	}
	return slots
}

// Window is how many of a batch's jobs may be queued or running: twice the slots that can serve
// them, which keeps every slot busy and pays for few drafts ahead of a slow reviewer.
func (f Fleet) Window(batch *Batch) int {
	if batch.MaxWorkers > 0 {
		return batch.MaxWorkers
	}
	slots := 0
	for _, lane := range batch.Demand.Lanes {
		slots += f.Slots(lane)
	}
	return max(2*slots, minWindow)
}

// Announce replaces what a process last said of itself. Either may be nil: before when it starts,
// and after when it stops. It is also how a running process learns of [ErrNewer].
func (l *Ledger) Announce(ctx context.Context, before, after *Process) error {
	_, now, err := l.readFormat(ctx)
	if err != nil {
		return err
	}
	dead, err := l.members(ctx, processesIndex, store.Span{Max: score(now), Limit: maxProcesses})
	if err != nil {
		return err
	}
	tx := store.NewTx()
	for _, member := range dead {
		tx.Unmark(processesIndex, member)
	}
	if before != nil {
		tx.Unmark(processesIndex, l.processMember(*before))
	}
	if after != nil {
		tx.Mark(processesIndex, l.processMember(*after), score(now.Add(presenceTime)))
	}
	return l.store.Commit(ctx, tx)
}

// Withdraw takes the process with this id, which has died, off the list before its entry lapses.
func (l *Ledger) Withdraw(ctx context.Context, id string) error {
	members, err := l.members(ctx, processesIndex, store.Span{Max: store.MaxScore, Limit: maxProcesses})
	if err != nil {
		return err
	}
	tx := store.NewTx()
	for _, member := range members {
		var process Process
		if json.Unmarshal([]byte(member), &process) == nil && process.ID == id {
			tx.Unmark(processesIndex, member)
		}
	}
	return l.store.Commit(ctx, tx)
}

func (l *Ledger) processMember(p Process) string {
	p.Format, p.Features = Format, l.features
	return string(encode(p))
}

// Fleet returns the processes that are alive at a time of the store's clock, oldest first.
func (l *Ledger) Fleet(ctx context.Context, now time.Time) (Fleet, error) {
	members, err := l.members(ctx, processesIndex, store.Span{Min: score(now), Max: store.MaxScore, Limit: maxProcesses})
	var fleet Fleet
	for _, member := range members {
		var process Process
		if json.Unmarshal([]byte(member), &process) == nil {
			fleet = append(fleet, process)
		}
	}
	slices.SortFunc(fleet, func(a, b Process) int { return a.Started.Compare(b.Started) })
	return fleet, err
}
