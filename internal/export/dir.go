package export

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

// A Dir is a folder that receives a batch's outputs.
type Dir struct {
	// Drafts has Write store the drafts of held and rejected jobs too.
	Drafts bool

	path  string
	force bool
	plan  *plan
}

// NewDir works out where the jobs go, and touches no file. Planned must yield every job of the
// batch, also those that will not be written. With force, files with other content are replaced.
func NewDir(path string, force bool, planned iter.Seq2[Planned, error]) (*Dir, error) {
	plan, err := newPlan(planned)
	if err != nil {
		return nil, err
	}
	return &Dir{path: filepath.Clean(path), force: force, plan: plan}, nil
}

// Preflight reports what would keep Write from writing, and leaves nothing behind. The outputs are
// not known yet, so without force every planned file that exists is an error.
func (d *Dir) Preflight() error {
	if err := canWrite(d.path); err != nil {
		return fmt.Errorf("cannot write to %s: %w", d.path, err)
	}
	root, err := os.OpenRoot(d.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer root.Close()

	var existing, blocked failureList
	for name := range d.plan.paths {
		info, err := inspect(root, name)
		if err != nil {
			blocked.addError(name, err)
		} else if info != nil && !d.force {
			existing.add(strconv.Quote(name))
		}
	}
	return errors.Join(
		existing.asError("%s already has %s; pass --force to replace, or choose another folder", d.path),
		blocked.asError("cannot write to %s: %s", d.path))
}

// Written counts the files that hold an output, and those of them whose output is unreviewed, or only a draft.
type Written struct{ Files, Unreviewed, Drafts int }

// Write stores the final output of each approved or completed job, and returns how many files now
// hold one, counting those that did before. A file appears whole or not at all, and never outside
// the folder. One that cannot be written does not stop the rest; the error names it.
func (d *Dir) Write(jobs iter.Seq2[tasks.Job, error]) (written Written, err error) {
	if err := os.MkdirAll(d.path, 0o777); err != nil {
		return written, err
	}
	root, err := os.OpenRoot(d.path)
	if err != nil {
		return written, err
	}
	defer root.Close()

	var conflicts, failed failureList
	taken := map[pathKey]bool{}
	for job, err := range jobs {
		if err != nil {
			return written, err
		}
		isDraft := d.Drafts && (job.State == tasks.Held || job.State == tasks.Rejected) && job.FinalOutput != ""
		if !job.State.Succeeded() && !isDraft {
			continue
		}
		n := present.JobNumber(job.ID)
		if n == 0 {
			return written, fmt.Errorf("job id %q does not end in a number", job.ID)
		}
		for name, content := range d.files(n, job, taken) {
			switch err := writeFile(root, name, content, d.force); {
			case err == nil:
				written.Files++
				if job.Unreviewed {
					written.Unreviewed++
				} else if isDraft {
					written.Drafts++
				}
			case errors.Is(err, errOtherContent):
				conflicts.add(strconv.Quote(name))
			default:
				failed.addError(name, err)
			}
		}
	}
	return written, errors.Join(
		conflicts.asError("%s has other content in %s; pass --force to replace, or choose another folder", d.path),
		failed.asError("cannot write to %s: %s", d.path))
}

// files yields the name and content of each file of job n. The files of output_files are not known in
// advance, so one whose path is planned for another job, or has been taken, goes under the job's number.
func (d *Dir) files(n int, job tasks.Job, taken map[pathKey]bool) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if job.Files == nil || job.OutputFile != "" {
			yield(d.plan.path(Planned{N: n, OutputFile: job.OutputFile, JSON: len(job.OutputSchema) > 0}), job.FinalOutput)
			return
		}
		for _, path := range slices.Sorted(maps.Keys(job.Files)) {
			name, key := filepath.FromSlash(path), keyOf(path)
			_, planned := slices.BinarySearchFunc(d.plan.named, key, func(j namedJob, key pathKey) int { return cmp.Compare(j.key, key) })
			if planned || taken[key] {
				name = filepath.Join(strconv.Itoa(n), name)
			}
			if taken[key] = true; !yield(name, job.Files[path]) {
				return
			}
		}
	}
}

// A failureList keeps the first few of any number of failures, and counts them all.
type failureList struct {
	first []string
	total int
}

func (s *failureList) add(failure string) {
	if s.total++; len(s.first) < 3 {
		s.first = append(s.first, failure)
	}
}

func (s *failureList) addError(name string, err error) {
	s.add(fmt.Sprintf("%q (%v)", name, withoutPath(err)))
}

// asError fills format with the folder and the failures. It is nil if there are none.
func (s *failureList) asError(format, folder string) error {
	if s.total == 0 {
		return nil
	}
	failures := strings.Join(s.first, ", ")
	if more := s.total - len(s.first); more > 0 {
		failures += fmt.Sprintf(" and %d more", more)
	}
	return fmt.Errorf(format, folder, failures)
}
