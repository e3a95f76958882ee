// Package reuse lets a batch take over the results of an earlier one.
//
// At submission a [Matcher] pairs the new jobs with old ones and copies their results into the new batch,
// which from then on does not need the old one. What a step is shown is only certain when it is released,
// so that is when a [Taker] decides whether a copy holds.
package reuse

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// A key is the start of a SHA-256 sum.
type key [16]byte

func keyOf(data []byte) key {
	sum := sha256.Sum256(data)
	return key(sum[:len(key{})])
}

// with returns a key that also covers some names.
func (k key) with(names ...string) key { return keyOf(fmt.Appendf(k[:], "%q", names)) }

// MarshalText implements [encoding.TextMarshaler].
func (k key) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, k[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (k *key) UnmarshalText(text []byte) error {
	if hex.DecodedLen(len(text)) != len(k) {
		return fmt.Errorf("%.80q is no key", text)
	}
	_, err := hex.Decode(k[:], text)
	return err
}

// A fingerprint sums up a filled-in task.
type fingerprint struct {
	// Task covers what the worker is asked, apart from the outputs of earlier steps.
	Task key `json:"task"`
	// Judging covers how a draft is judged.
	Judging key `json:"judging"`
}

// fingerprintOf covers all of a task but its worker, escalation and reviewer, which the caller adds. It takes the
// keys of the contents of the task's files, by the names in [fileKeys]. A field that is not set adds nothing, so
// tasks from before the field existed keep their fingerprints.
func fingerprintOf(task tasks.Spec, files map[string]key) fingerprint {
	task.Model, task.EscalateTo, task.Reviewer = "", "", ""
	var parts [spec.Neither][]byte
	for _, field := range spec.TaskFields {
		// The fields of a step only choose its inputs, which count by their content.
		if field.Shapes == spec.Neither || field.StepsOnly || !field.IsSet(&task) {
			continue
		}
		value := field.Value.In(&task)
		if names := fileKeys(task, field.Name); names != nil {
			contents := make([]key, len(names))
			for i, name := range names {
				contents[i] = files[name]
			}
			value = contents
		}
		encoded, _ := json.Marshal(value) // The whole task is stored as JSON.
		parts[field.Shapes] = fmt.Appendf(parts[field.Shapes], "%s=%s\n", field.Name, encoded)
	}
	return fingerprint{Task: keyOf(parts[spec.Draft]), Judging: keyOf(parts[spec.Judging])}
}

// fileKeys names the stored texts that stand for the files in a field. It is nil for a field that names no files.
func fileKeys(task tasks.Spec, field string) (names []string) {
	switch field {
	case "context_files":
		for _, path := range task.ContextFiles {
			names = append(names, loop.ContextKey(path))
		}
	case "attachments":
		for _, path := range task.Attachments {
			names = append(names, loop.AttachmentKey(path))
		}
	}
	return names
}

// outputKey identifies a draft as a later step is shown it.
func outputKey(draft *loop.Attempt, rejected bool) key {
	return keyOf(fmt.Append(nil, draft.Digest, rejected))
}

// requestKey covers all that a worker is asked: its task, and the outputs and changes of earlier steps.
func requestKey(task key, inputs, layers []key) key {
	data := task[:]
	for _, input := range slices.Concat(inputs, layers) {
		data = append(data, input[:]...)
	}
	return keyOf(data)
}

// inputKeys identifies the inputs of job n. It reports false if its unit's records, which t must have
// loaded, do not hold one of them.
func inputKeys(t *ledger.Txn, n int, inputs []loop.Input) ([]key, bool) {
	first := t.Batch.UnitOf(n)*t.Batch.Width + 1
	keys := make([]key, len(inputs))
	for i, input := range inputs {
		history := t.Job(first + input.Step).History
		at := slices.IndexFunc(history, func(a loop.Attempt) bool { return a.Draft == input.Draft && a.Digest != "" })
		if at < 0 {
			return nil, false
		}
		keys[i] = outputKey(&history[at], input.Rejected)
	}
	return keys, true
}
