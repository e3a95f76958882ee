package export

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Planned is a job that may yield a file.
type Planned struct {
	// N is the job's number in its batch, from 1.
	N          int
	OutputFile string
	// JSON marks a job with an output schema.
	JSON bool
}

// extension is that of the job's file if it has no OutputFile.
func (p Planned) extension() string {
	if p.JSON {
		return ".json"
	}
	return ".txt"
}

// A plan gives every job of a batch a path of its own. It depends on the tasks alone, not on which
// of them succeed or on the file system, so a job has the same path in every export.
type plan struct {
	// unnamed has, by job number, the extension of each job that goes to N.txt or N.json.
	unnamed []string
	named   []namedJob
	// moved holds the named jobs that go to N/output_file.
	moved map[int]bool
}

type namedJob struct {
	Planned
	key pathKey
}

func newPlan(planned iter.Seq2[Planned, error]) (*plan, error) {
	p := &plan{moved: map[int]bool{}}
	for job, err := range planned {
		switch {
		case err != nil:
			return nil, err
		case job.N < 1:
			return nil, fmt.Errorf("job number %d is not 1 or more", job.N)
		case job.OutputFile == "":
			p.unnamed = append(p.unnamed, make([]string, max(0, job.N+1-len(p.unnamed)))...)
			p.unnamed[job.N] = job.extension()
		case !filepath.IsLocal(job.OutputFile) || filepath.Clean(job.OutputFile) == ".":
			return nil, fmt.Errorf("job %d: output_file %q must name a file inside the output folder", job.N, job.OutputFile)
		default:
			p.named = append(p.named, namedJob{job, keyOf(job.OutputFile)})
		}
	}
	slices.SortStableFunc(p.named, func(a, b namedJob) int { return strings.Compare(string(a.key), string(b.key)) })
	p.moveClashes()
	p.moveDisplaced()
	return p, nil
}

// moveClashes moves the jobs that want the same name, as a file or as a folder, and those that want
// another job's N.txt or N.json.
func (p *plan) moveClashes() {
	var outer namedJob
	for i, job := range p.named {
		if i > 0 && outer.key.covers(job.key) {
			p.moved[outer.N], p.moved[job.N] = true, true
		} else {
			outer = job
		}
		for _, extension := range []string{".txt", ".json"} {
			if n, ok := job.key.number(extension); ok && n < len(p.unnamed) && p.unnamed[n] == extension {
				p.moved[job.N] = true
			}
		}
	}
}

// moveDisplaced moves the jobs whose place a moved job took, as 2/a.go is taken when job 2 moves
// its a.go. Moved jobs never clash, since each has a folder to itself.
func (p *plan) moveDisplaced() {
	var pending []namedJob
	inFolder := map[int][]namedJob{}
	for _, job := range p.named {
		if p.moved[job.N] {
			pending = append(pending, job)
		} else if n, ok := job.key.number(""); ok {
			inFolder[n] = append(inFolder[n], job)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, job := range inFolder[pending[0].N] {
			taken := keyOf(p.path(pending[0].Planned))
			if !p.moved[job.N] && (taken.covers(job.key) || job.key.covers(taken)) {
				p.moved[job.N] = true
				pending = append(pending, job)
			}
		}
	}
}

// path is relative to the output folder.
func (p *plan) path(job Planned) string {
	switch {
	case job.OutputFile == "":
		return strconv.Itoa(job.N) + job.extension()
	case p.moved[job.N]:
		return filepath.Join(strconv.Itoa(job.N), job.OutputFile)
	}
	return filepath.Clean(job.OutputFile)
}

func (p *plan) paths(yield func(string) bool) {
	for n, extension := range p.unnamed {
		if extension != "" && !yield(strconv.Itoa(n)+extension) {
			return
		}
	}
	for _, job := range p.named {
		if !yield(p.path(job.Planned)) {
			return
		}
	}
}

// A pathKey is equal for paths that macOS or Windows take for the same. Every element ends in a
// zero byte, so a name sorts directly before all that lies under it.
type pathKey string

func keyOf(path string) pathKey {
	folded := norm.NFD.String(cases.Fold().String(norm.NFD.String(filepath.Clean(path))))
	return pathKey(strings.ReplaceAll(folded, string(filepath.Separator), "\x00") + "\x00")
}

// covers reports whether other is the same path or lies under it.
func (k pathKey) covers(other pathKey) bool { return strings.HasPrefix(string(other), string(k)) }

// number returns N if the first element is a job number N followed by suffix.
func (k pathKey) number(suffix string) (int, bool) {
	first, _, _ := strings.Cut(string(k), "\x00")
	digits, found := strings.CutSuffix(first, suffix)
	n, err := strconv.Atoi(digits)
	return n, found && err == nil && n > 0 && strconv.Itoa(n) == digits
}
