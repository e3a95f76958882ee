package remote

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/fault"
)

// withDefaults is a request for n tasks or steps that have only the given defaults, and then more.
func withDefaults(defaults, list string, n int, more string) []byte {
	return fmt.Appendf(nil, `{"defaults": {"task": "x", %s}, %q: [{}%s%s]}`, defaults, list, strings.Repeat(",{}", n-1), more)
}

func systemPrompt(char string, n int) string {
	return `"system_prompt": "` + strings.Repeat(char, n) + `"`
}

func TestARequestThatExpandsTooFarIsRefused(t *testing.T) {
	var files strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&files, `"%d": "", `, i)
	}
	for name, test := range map[string]struct {
		body  []byte
		limit string
	}{
		"steps":   {withDefaults(systemPrompt("x", 1<<20), "steps", 1000, ""), "32 MiB"},
		"escapes": {withDefaults(systemPrompt("<", 10_000), "steps", 1000, ""), "32 MiB"},
		"files":   {withDefaults(`"check": "true", "files": {`+files.String()+`"a": ""}`, "steps", 1000, ""), "32 MiB"},
		"needs":   {withDefaults(`"needs": [1`+strings.Repeat(",1", 10_000)+`]`, "steps", 1000, ""), "32 MiB"},
		"tasks":   {withDefaults(systemPrompt("x", 1<<20), "tasks", 100_000, ""), "256 MiB"},
	} {
		if _, err := Parse(test.body, true); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "expands past "+test.limit) {
			t.Errorf("%s: got %.200v", name, err)
		}
	}
}

func TestManyTasksAreStreamedAndStillVetted(t *testing.T) {
	submission, err := Parse(withDefaults(systemPrompt("x", 40_000), "tasks", 2000, ""), false)
	testenv.Must(t, err)
	count := 0
	for task, err := range submission.Stream {
		testenv.Must(t, err)
		testenv.Same(t, len(task.SystemPrompt), 40_000)
		count++
	}
	testenv.Same(t, count, 2000)
	testenv.Same(t, len(submission.Tasks), 0)

	_, err = Parse(withDefaults(`"review": false`, "tasks", 2000, `,{"check": "true"}`), false)
	if err == nil || !strings.Contains(err.Error(), `task 2001 has a "check"`) {
		t.Errorf("a check in the last task gave %v", err)
	}
}
