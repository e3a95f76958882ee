package apply

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
)

type files = map[string]string

// A project is a folder, the changes of a batch, and the record that a store would keep.
type project struct {
	*testing.T
	dir     string
	changes []Change
	drafts  map[loop.Text]change.Set
	record  ledger.Applied
	// saving, if set, is called before each save of the record, and may fail it.
	saving func(ledger.Applied) error
}

func newProject(t *testing.T, content files) *project {
	p := &project{T: t, dir: t.TempDir(), drafts: map[loop.Text]change.Set{}}
	for name, text := range content {
		p.write(name, text)
	}
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) write(name, text string) {
	testenv.Must(p, os.MkdirAll(filepath.Dir(p.path(name)), 0o777))
	testenv.Must(p, os.WriteFile(p.path(name), []byte(text), 0o644))
}

// job adds a job that is built on the given ones.
func (p *project) job(before, after files, builtOn ...int) {
	c := Change{Files: change.Between(before, after)}
	c.Job, c.Changes = len(p.changes)+1, loop.Text{Key: c.Files.Encode()}
	for _, n := range builtOn {
		c.builtOn = append(c.builtOn, ledger.AppliedDraft{Job: n})
	}
	p.changes, p.drafts[c.Changes] = append(p.changes, c), c.Files
}

func (p *project) tryApply(options Options) (Outcome, error) {
	folder, err := Lock(p.Context(), p.dir, func() {})
	testenv.Must(p, err)
	defer folder.Close()
	work := &Work{changes: p.changes, record: p.record, put: func(_ context.Context, record ledger.Applied) (err error) {
		if p.saving != nil {
			err = p.saving(record)
		}
		if err == nil {
			p.record = record
		}
		return err
	}}
	for _, draft := range p.record.Drafts {
		work.earlier = append(work.earlier, Change{AppliedDraft: draft, Files: p.drafts[draft.Changes]})
	}
	return folder.Apply(p.Context(), work, options)
}

// apply requires that exactly the given jobs are left out.
func (p *project) apply(options Options, leftOut ...int) Outcome {
	p.Helper()
	outcome, err := p.tryApply(options)
	testenv.Must(p, err)
	if !slices.Equal(jobsOf(outcome.LeftOut), leftOut) {
		p.Fatalf("left out %v, want %v", outcome.LeftOut, leftOut)
	}
	return outcome
}

// holds requires that these are all the regular files of the folder.
func (p *project) holds(want files) {
	p.Helper()
	got := files{}
	testenv.Must(p, fs.WalkDir(os.DirFS(p.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(p.path(name))
			got[name] = string(content)
		}
		return err
	}))
	testenv.Same(p, got, want)
}

func jobsOf(omissions []Omission) (jobs []int) {
	for _, o := range omissions {
		jobs = append(jobs, o.Job)
	}
	return jobs
}

// checking returns options with a final check, and the count of its runs.
func checking(passes func(changed files) bool) (Options, *int) {
	runs := new(int)
	return Options{Check: func(context.Context, string) (CheckFunc, error) {
		return func(_ context.Context, set change.Set) (string, error) {
			if *runs++; passes(set.Files()) {
				return "", nil
			}
			return "it failed", nil
		}, nil
	}}, runs
}
