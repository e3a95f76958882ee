package apply

import (
	"maps"
	"slices"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/loop"
)

// A snapshot is the files that a batch touches as the folder held them at one moment, and what is left to do.
type snapshot struct {
	files      map[string]string
	unwritable map[string]error
	// inFolder has the draft of each job that is in the folder.
	inFolder map[int]loop.Text
	pending  []Change
	undone   []Omission
}

func (f *Folder) snapshot(work *Work, again bool) *snapshot {
	s := &snapshot{files: map[string]string{}, unwritable: map[string]error{}, inFolder: map[int]loop.Text{}}
	for _, c := range slices.Concat(work.earlier, work.changes) {
		for _, file := range c.Files {
			if _, known := s.files[file.Path]; known {
				continue
			}
			if content, err := f.read(file.Path); err != nil {
				s.unwritable[file.Path] = err
			} else if content != nil {
				s.files[file.Path] = *content
			}
		}
	}
	missing, earlier := s.missing(work.earlier), map[int]Change{}
	for _, c := range work.earlier {
		if earlier[c.Job] = c; missing[c.Job] == nil {
			s.inFolder[c.Job] = c.Changes
		}
	}
	for _, c := range work.changes {
		switch old, applied := earlier[c.Job]; {
		case old.Changes != c.Changes:
			if applied && old.Tree == c.Tree {
				c.update = update(old.Files, c.Files)
			}
			s.pending = append(s.pending, c)
		case missing[c.Job] == nil:
		case again:
			c.Files = missing[c.Job]
			s.pending = append(s.pending, c)
		default:
			c.Files = missing[c.Job]
			s.undone = append(s.undone, Omission{Change: c, Reason: "was applied before, and has been undone since"})
		}
	}
	return s
}

// missing returns, by job, the parts of earlier changes that a person has undone: those that would alter the
// folder if all were made again. A part that conflicts has been worked on further, and counts as present.
func (s *snapshot) missing(earlier []Change) map[int]change.Set {
	replayed, missing := maps.Clone(s.files), map[int]change.Set{}
	for _, c := range earlier {
		for _, file := range c.Files {
			old, existed := replayed[file.Path]
			if _, clean := (change.Set{file}).ApplyTo(replayed); clean && (!existed || replayed[file.Path] != old) {
				missing[c.Job] = append(missing[c.Job], file)
			}
		}
	}
	for job, files := range missing {
		// One step may take back what another did.
		missing[job] = slices.DeleteFunc(files, func(file change.File) bool {
			now, exists := s.files[file.Path]
			return exists && now == replayed[file.Path]
		})
		if len(missing[job]) == 0 {
			delete(missing, job)
		}
	}
	return missing
}

// update returns the change from one draft to the next. A file that only the old one made stays.
func update(old, next change.Set) change.Set {
	before, after := map[string]string{}, map[string]string{}
	for _, file := range slices.Concat(next, old) {
		if file.Before != nil {
			before[file.Path], after[file.Path] = *file.Before, *file.Before
		}
	}
	maps.Copy(before, old.Files())
	maps.Copy(after, next.Files())
	return change.Between(before, after)
}
