package reuse

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unique"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/tree"
	"github.com/redraft/redraft/tasks"
)

// The old batch is read a page at a time, so memory holds keys and few texts.
const (
	pageJobs  = 200
	pageBytes = 4 << 20
)

// An entry stands for an old job that succeeded.
type entry struct {
	fingerprint
	request, output, changes key
	modelsUsed               unique.Handle[modelsUsed]
	// epoch rises if the job is run again, which outdates the entry.
	n, epoch int32
	// unreviewed marks a result that a spot check let through.
	unreviewed bool
	// skip is zero while the entry is free. Once it is paired, skip is a number of entries, starting with this one, that
	// are all paired, so a search can jump over them.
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
	tree   *tree.Tree
	files  map[string]key
	models Models
	wanted wantedKeys
}

// index lists the jobs that succeeded at one of the wanted tasks. It stops early if there is none among the first
// giveUpAfter jobs.
func (s *source) index(ctx context.Context, giveUpAfter int) (x index, err error) {
	perPage := max(min(pageJobs/s.batch.Width, pageBytes/(s.batch.LargestInput+1)), 1)
	for first := 0; first < s.batch.Opened && (len(x) > 0 || first*s.batch.Width < giveUpAfter); first += perPage {
		var units []int
		var names []string
		for unit := first; unit < min(first+perPage, s.batch.Opened); unit++ {
			units, names = append(units, unit), append(names, s.plan.InputKey(unit*s.batch.Width+1))
		}
		jobs, texts := s.batch.Jobs(units...), loop.Texts{}
		t, err := s.ledger.Read(ctx, s.id, ledger.Want{Jobs: jobs})
		if err != nil {
			return nil, err
		}
		for _, n := range jobs {
			if t.Job(n).ReusedFrom() != "" {
				names = append(names, candidateName(n))
			}
		}
		if err := s.ledger.FetchPresent(ctx, s.id, texts, names...); err != nil {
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
			case e != nil:
				x = append(x, *e)
			}
		}
	}
	slices.SortFunc(x, compareEntries)
	return x, nil
}

// entryOf returns nil for a job that no new one asks for.
func (s *source) entryOf(ctx context.Context, t *ledger.Txn, n int, texts loop.Texts) (*entry, error) {
	task, _, err := s.plan.Task(n, texts)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Concat(fileKeys(task, "context_files"), fileKeys(task, "attachments")) {
		if _, known := s.files[name]; known {
			continue
		}
		file := loop.Texts{}
		if err := s.ledger.Fetch(ctx, s.id, file, name); err != nil {
			return nil, err
		}
		s.files[name] = keyOf([]byte(file[name]))
	}
	job := t.Job(n)
	if job.Rebase != nil { // It was drafted and judged on a later state of the project.
		return nil, nil
	}
	inputs, known := inputKeys(t, n, job.Inputs)
	if !known || job.Newest() == nil {
		return nil, ledger.ErrDamaged
	}
	var inherited modelsUsed
	if taken, _ := decodeCandidate(texts, candidateName(n)); taken.Offer != nil {
		inherited = taken.Offer.Models
	}
	made := modelsUsedBy(job, inherited)
	asked := made
	if asked.Worker == "" { // It drafted nothing, so it does not matter if the name means another model today.
		asked.Worker = strings.TrimPrefix(s.models(tasks.StageGenerate, task.Model), anyProvider)
	}
	if asked.Reviewer == "" && job.Newest().IsEdit() { // Likewise, a person's edit needed no reviewer.
		asked.Reviewer = strings.TrimPrefix(s.models(tasks.StageReview, task.Reviewer), anyProvider)
	}
	f, wanted := s.wanted.match(fingerprintOf(task, s.files).withWorkspace(s.tree, task), task, asked, job.Newest().Call.Model)
	if !wanted {
		return nil, nil
	}
	e := &entry{fingerprint: f, output: outputKey(job.Newest(), false), modelsUsed: unique.Make(made), n: int32(n), epoch: int32(job.Epoch)}
	e.request, e.unreviewed = requestKey(e.Task, inputs, layerKeys(job.Layers)), job.Unreviewed()
	e.changes = changesKey(job.Newest().Changes)
	return e, nil
}
