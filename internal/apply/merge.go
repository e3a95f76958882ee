package apply

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/loop"
)

// A merge is a snapshot with some of its pending changes made.
type merge struct {
	start    *snapshot
	files    map[string]string
	inFolder map[int]loop.Text
	// spellings maps each path that was written, in lower case, to the path itself.
	spellings map[string]string
	kept      []Change
	leftOut   []Omission
}

// merge makes the first n pending changes. It leaves out the jobs in failing, which maps each to the final check's
// output.
func (s *snapshot) merge(n int, failing map[int]string) *merge {
	m := &merge{start: s, files: maps.Clone(s.files), inFolder: maps.Clone(s.inFolder), spellings: map[string]string{}}
	for _, c := range s.pending[:n] {
		omission := Omission{Change: c, Mendable: true}
		if output, fails := failing[c.Job]; fails {
			omission.Reason, omission.CheckOutput = "makes the final check fail", output
		} else if omission.Reason, omission.Mendable = m.obstacle(c); omission.Reason == "" {
			omission.Reason, omission.Mendable = m.add(c), true
		}
		if omission.Reason != "" {
			m.leftOut = append(m.leftOut, omission)
		}
	}
	return m
}

// obstacle says what keeps a change out even if it would merge cleanly, and whether a new draft could get past that.
func (m *merge) obstacle(c Change) (reason string, mendable bool) {
	for _, step := range c.builtOn {
		if _, in := m.inFolder[step.Job]; !in || m.awaitsNewDraft(step.Job) {
			return fmt.Sprintf("was built on the files of job %d, which is not applied", step.Job), false
		}
	}
	for _, step := range c.builtOn {
		if step.Changes != (loop.Text{}) && step.Changes != m.inFolder[step.Job] {
			return fmt.Sprintf("was built on another draft of job %d than the one that is applied", step.Job), true
		}
	}
	for _, file := range c.Files {
		if err := m.start.unwritable[file.Path]; err != nil {
			return fmt.Sprintf("changes %s, which %v", file.Path, err), false
		}
		if _, exists := m.files[file.Path]; !exists && file.Before != nil { // Another draft would put the file back.
			return fmt.Sprintf("changes %s, which has been deleted", file.Path), false
		}
		if other, found := m.spellings[strings.ToLower(file.Path)]; found && other != file.Path && file.Before == nil {
			return fmt.Sprintf("makes %s, which differs only in case from %s", file.Path, other), true
		}
	}
	return "", false
}

// awaitsNewDraft reports whether a job's latest draft was left out, though an older one may be in the folder.
func (m *merge) awaitsNewDraft(job int) bool {
	return slices.ContainsFunc(m.leftOut, func(o Omission) bool { return o.Job == job })
}

// add makes all of a change, or says why it makes none.
func (m *merge) add(c Change) (reason string) {
	if c.update == nil || m.write(c.update) != "" {
		if path := m.write(c.Files); path != "" {
			return "conflicts with another change to " + path
		}
	}
	m.inFolder[c.Job], m.kept = c.Changes, append(m.kept, c)
	return ""
}

// write merges all of the files, or none and returns the one that conflicts.
func (m *merge) write(set change.Set) (conflict string) {
	touched := map[string]string{}
	for _, file := range set {
		if content, exists := m.files[file.Path]; exists {
			touched[file.Path] = content
		}
	}
	if path, clean := set.ApplyTo(touched); !clean {
		return path
	}
	for path, content := range touched {
		m.files[path], m.spellings[strings.ToLower(path)] = content, path
	}
	return ""
}

// changes returns what the merge does to the folder.
func (m *merge) changes() change.Set { return change.Between(m.start.files, m.files) }
