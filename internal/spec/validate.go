package spec

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/redraft/redraft/tasks"
)

const (
	maxTemperature  = 2
	maxModelBytes   = 256
	maxCheckTimeout = 24 * time.Hour
)

// SizeLimit is [MaxTaskBytes] as messages say it.
const SizeLimit = "4 MiB"

// Validate checks a task or a step by itself; how steps refer to each other is for the pipeline
// package. Give it a template after [Render]. The error joins a [*FieldError] for every fault.
func Validate(s tasks.Spec) error { return validate(s).err() }

// ValidateTask is [Validate] for a task outside a pipeline, which cannot have a step's fields.
func ValidateTask(s tasks.Spec) error {
	const stepsOnly = `is only for the steps of a pipeline; list the tasks under "steps"`
	f := validate(s)
	if s.UsePreviousOutput {
		f.add("use_previous_output", stepsOnly)
	}
	if s.Needs != nil {
		f.add("needs", stepsOnly)
	}
	if s.Critical {
		f.add("critical", stepsOnly)
	}
	return f.err()
}

// Size is the number of bytes of a task that count against [MaxTaskBytes]. The content of its
// context files counts too, once it is read.
func Size(s tasks.Spec) int {
	size := len(s.Task) + len(s.Name) + len(s.SystemPrompt) + len(s.ReviewCriteria) + len(s.OutputFile) + len(s.Check)
	for name, content := range s.Files {
		size += len(name) + len(content)
	}
	for _, name := range s.ContextFiles {
		size += len(name)
	}
	for _, name := range s.Needs {
		size += len(name)
	}
	return size
}

func validate(s tasks.Spec) faults {
	var f faults
	if size := Size(s); size > MaxTaskBytes {
		f.tooLarge(size)
		return f
	}
	f.text(s)
	f.numbers(s)
	f.model("model", s.Model)
	f.model("escalate_to", s.EscalateTo)
	if effort := s.ReasoningEffort; len(effort) > 20 || strings.ContainsFunc(effort, func(r rune) bool { return r < 'a' || r > 'z' }) {
		f.add("reasoning_effort", "%s is not a level; write one in lower case, such as low, medium or high", Quote(effort))
	}
	f.check(s)
	f.fileNames(s)
	if s.Needs != nil && s.UsePreviousOutput {
		f.add("needs", "cannot go together with use_previous_output; name the previous step in needs")
	}
	return f
}

func (f *faults) tooLarge(size int) {
	f.add("task", "is %d bytes with its other fields; the limit is %s", size, SizeLimit)
}

func (f *faults) text(s tasks.Spec) {
	if strings.TrimSpace(s.Task) == "" {
		f.add("task", "is missing or blank; say what to make")
	}
	// Records are JSON, which would change such bytes silently.
	utf := func(field, text string) {
		if !utf8.ValidString(text) {
			f.add(field, "is not valid UTF-8")
		}
	}
	utf("task", s.Task)
	utf("name", s.Name)
	utf("system_prompt", s.SystemPrompt)
	utf("review_criteria", s.ReviewCriteria)
	utf("check", s.Check)
	for _, content := range s.Files {
		utf("files", content)
	}
	for _, path := range s.ContextFiles {
		if strings.TrimSpace(path) == "" {
			f.add("context_files", "holds a blank path")
		}
	}
}

func (f *faults) numbers(s tasks.Spec) {
	if n := s.MaxRetries; n != nil && (*n < 0 || *n > MaxRetries) {
		f.add("max_retries", "is %d; it must be from 0 to %d", *n, MaxRetries)
	}
	if t := s.Temperature; t != nil {
		if inRange := *t >= 0 && *t <= maxTemperature; !inRange { // NaN is in no range.
			f.add("temperature", "is %v; it must be from 0 to %d", *t, maxTemperature)
		}
	}
	if s.MaxTokens < 0 {
		f.add("max_tokens", "is %d; it cannot be negative", s.MaxTokens)
	}
}

// model keeps a task from choosing where a key is sent, or passing a flag to a program.
func (f *faults) model(field, name string) {
	switch {
	case strings.Contains(name, "://") || strings.HasPrefix(name, "//"):
		// The value is left out because a URL may hold a password.
		f.add(field, "is a URL; name a model here, and set REDRAFT_BASE_URL to the server")
	case strings.Contains(name, "{{"):
		f.add(field, "%s holds a placeholder, and rows do not fill in this field", Quote(name))
	case len(name) > maxModelBytes, !utf8.ValidString(name), name != strings.TrimSpace(name),
		strings.ContainsFunc(name, unicode.IsControl),
		strings.HasPrefix(name, "-"), strings.Contains(name, ":-"), strings.HasSuffix(name, ":"):
		f.add(field, "%s is not a model; write NAME or PROVIDER:NAME", Quote(name))
	}
}

func (f *faults) check(s tasks.Spec) {
	if timeout := time.Duration(s.CheckTimeout); timeout < 0 || timeout > maxCheckTimeout {
		f.add("check_timeout", "is %s; it must be above 0 and at most 24h", timeout)
	}
	switch {
	case s.Check == "" && len(s.Files) > 0:
		f.add("files", "has no effect without check; to show files to the models, use context_files")
	case s.Check != "" && strings.TrimSpace(s.Check) == "":
		f.add("check", "is blank, so every draft would pass it")
	case strings.ContainsRune(s.Check, 0):
		f.add("check", "holds a NUL character, which no shell takes")
	}
}
