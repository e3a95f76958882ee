package spec

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/redraft/redraft/tasks"
)

// Each function here returns what is wrong with one field, or "".

const (
	maxTemperature  = 2
	maxModelBytes   = 256
	maxLevelBytes   = 20
	maxCheckTimeout = 24 * time.Hour
)

func taskProblem(s *tasks.Spec) string {
	if strings.TrimSpace(s.Task) == "" {
		return "is missing or blank; say what to make"
	}
	return ""
}

func maxRetriesProblem(s *tasks.Spec) string {
	if n := s.MaxRetries; n != nil && (*n < 0 || *n > MaxRetries) {
		return fmt.Sprintf("is %d; it must be from 0 to %d", *n, MaxRetries)
	}
	return ""
}

func temperatureProblem(s *tasks.Spec) string {
	if t := s.Temperature; t == nil || *t >= 0 && *t <= maxTemperature { // NaN fails both comparisons.
		return ""
	}
	return fmt.Sprintf("is %v; it must be from 0 to %d", *s.Temperature, maxTemperature)
}

func maxTokensProblem(s *tasks.Spec) string {
	if s.MaxTokens < 0 {
		return fmt.Sprintf("is %d; it cannot be negative", s.MaxTokens)
	}
	return ""
}

func checkProblem(s *tasks.Spec) string { return commandProblem(s.Check) }

func commandProblem(command string) string {
	switch {
	case command != "" && strings.TrimSpace(command) == "":
		return "is blank, so every draft would pass it"
	case strings.ContainsRune(command, 0):
		return "holds a NUL character, which no shell takes"
	}
	return ""
}

func checkTimeoutProblem(s *tasks.Spec) string {
	if timeout := time.Duration(s.CheckTimeout); timeout < 0 || timeout > maxCheckTimeout {
		return fmt.Sprintf("is %s; it must be above 0 and at most 24h", timeout)
	}
	return ""
}

func filesProblem(s *tasks.Spec) string {
	if s.Check == "" && len(s.Files) > 0 {
		return "has no effect without check; to show files to the models, use context_files"
	}
	return ""
}

func needsProblem(s *tasks.Spec) string {
	if s.Needs != nil && s.UsePreviousOutput {
		return "cannot go together with use_previous_output; name the previous step in needs"
	}
	return ""
}

// encodingProblem refuses bytes that would be changed silently when the task is stored as JSON.
func encodingProblem(text string) string {
	if !utf8.ValidString(text) {
		return "is not valid UTF-8"
	}
	return ""
}

func levelProblem(word string) string {
	if len(word) > maxLevelBytes || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return Quote(word) + " is not a level; write one in lower case, such as low, medium or high"
	}
	return ""
}

// modelProblem keeps a task from choosing where a key is sent, or passing a flag to a program.
func modelProblem(name string) string {
	switch {
	case strings.Contains(name, "://") || strings.HasPrefix(name, "//"):
		// The value is left out because a URL may hold a password.
		return "is a URL; name a model here, and set REDRAFT_BASE_URL to the server"
	case strings.Contains(name, "{{"):
		return Quote(name) + " holds a placeholder, and rows do not fill in this field"
	case len(name) > maxModelBytes, !utf8.ValidString(name), name != strings.TrimSpace(name),
		strings.ContainsFunc(name, unicode.IsControl),
		strings.HasPrefix(name, "-"), strings.Contains(name, ":-"), strings.HasSuffix(name, ":"):
		return Quote(name) + " is not a model; write NAME or PROVIDER:NAME"
	}
	return ""
}
