package reuse

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
)

// The old batch is read a page at a time, so memory holds keys and few texts.
const (
	pageJobs  = 200
	pageBytes = 4 << 20
)

// An entry stands for an old job that succeeded.
type entry struct {
	fingerprint
	request, output key
	// epoch rises if the job is run again, which outdates the entry.
	n, epoch int32
	// skip is zero until the entry is paired. Then it counts entries from here on that are all paired.
	skip int32
}

// An index is sorted by request, then by judging, then by job.
type index []entry

func compareEntries(a, b entry) int {
	return cmp.Or(bytes.Compare(a.request[:], b.request[:]), bytes.Compare(a.Judging[:], b.Judging[:]), cmp.Compare(a.n, b.n))
}

// take pairs off the first free entry for a request, and prefers one that was judged alike. It returns
// nil if there is none.
func (x index) take(request, judging key) *entry {
	for _, from := range []key{judging, {}} {
		start, _ := slices.BinarySearchFunc(x, entry{request: request, fingerprint: fingerprint{Judging: from}}, compareEntries)
		free := start
		for free < len(x) && x[free].skip > 0 {
			free += int(x[free].skip)
		}
		if free < len(x) && x[free].request == request && (from == key{} || x[free].Judging == from) {
			x[free].skip = 1
			x[start].skip = int32(free - start + 1)
			return &x[free]
		}
	}
	return nil
}

// A source is the batch whose results are taken over.
type source struct {
	ledger *ledger.Ledger
	id     string
	batch  ledger.Batch
	plan   *ledger.Plan
	files  map[string]key
}

// index lists the jobs that succeeded at one of the wanted tasks. It gives up if the first patience
// jobs have none.
func (s *source) index(ctx context.Context, wanted map[key]bool, patience int) (x index, err error) {
	perPage := max(min(pageJobs/s.batch.Width, pageBytes/(s.batch.LargestInput+1)), 1)
	for first := 0; first < s.batch.Opened && (len(x) > 0 || first*s.batch.Width < patience); first += perPage {
		var units []int
		var inputs []string
		for unit := first; unit < min(first+perPage, s.batch.Opened); unit++ {
			units, inputs = append(units, unit), append(inputs, s.plan.InputKey(unit*s.batch.Width+1))
		}
		jobs, texts := s.batch.Jobs(units...), loop.Texts{}
		t, err := s.ledger.Read(ctx, s.id, ledger.Want{Jobs: jobs})
		if err != nil {
			return nil, err
		}
		if err := s.ledger.FetchPresent(ctx, s.id, texts, inputs...); err != nil {
			return nil, err
		}
		for _, n := range jobs {
			if !t.Job(n).State.Succeeded() {
				continue
			}
			switch e, err := s.entryOf(ctx, t, n, texts); {
			case errors.Is(err, ledger.ErrDamaged): // The new job is drafted anew.
			case err != nil:
				return nil, err
			case wanted[e.Task]:
				x = append(x, e)
			}
		}
	}
	slices.SortFunc(x, compareEntries)
	return x, nil
}

func (s *source) entryOf(ctx context.Context, t *ledger.Txn, n int, texts loop.Texts) (entry, error) {
	task, _, err := s.plan.Task(n, texts)
	if err != nil {
		return entry{}, err
	}
	for _, path := range task.ContextFiles {
		name := loop.ContextKey(path)
		if _, known := s.files[name]; known {
			continue
		}
		file := loop.Texts{}
		if err := s.ledger.Fetch(ctx, s.id, file, name); err != nil {
			return entry{}, err
		}
		s.files[name] = keyOf([]byte(file[name]))
	}
	job := t.Job(n)
	inputs, known := inputKeys(t, n, job.Inputs)
	if !known || job.Newest() == nil {
		return entry{}, ledger.ErrDamaged
	}
	e := entry{fingerprint: fingerprintOf(task, s.files), output: outputKey(job.Newest(), false), n: int32(n), epoch: int32(job.Epoch)}
	e.request = requestKey(e.Task, inputs)
	return e, nil
}
