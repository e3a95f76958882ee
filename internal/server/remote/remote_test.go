package remote_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/server/remote"
)

func TestChecksNeedPermissionWhereverTheyStand(t *testing.T) {
	t.Parallel()
	for file, place := range map[string]string{
		`{"task": "a", "check": "true"}`:                             "task 1",
		`[{"task": "a"}, {"task": "b", "check": "true"}]`:            "task 2",
		`{"tasks": [{"task": "a"}], "defaults": {"check": "true"}}`:  "task 1",
		`{"steps": [{"task": "a"}, {"task": "b", "check": "true"}]}`: "step 2",
		`{"defaults": {"check": "true"}, "steps": [{"task": "a"}]}`:  "step 1",
	} {
		_, err := remote.Parse([]byte(file), false)
		if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), place) || !strings.Contains(err.Error(), "--allow-checks") {
			t.Errorf("%s: got %v, want a refusal of %s", file, err, place)
		}
		if _, err := remote.Parse([]byte(file), true); err != nil {
			t.Errorf("%s with checks allowed: %v", file, err)
		}
	}
}

func TestContextFilesAreAlwaysRefused(t *testing.T) {
	t.Parallel()
	for _, file := range []string{
		`{"task": "a", "context_files": ["remote.go"]}`,
		`{"tasks": [{"task": "a"}], "defaults": {"context_files": ["remote.go"]}}`,
		`{"steps": [{"task": "a"}, {"task": "b", "context_files": ["remote.go"]}]}`,
	} {
		_, err := remote.Parse([]byte(file), true)
		if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "context_files") {
			t.Errorf("%s: got %v, want a refusal", file, err)
		}
	}
}
