package taskfile_test

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"

	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

// write puts content in a new folder, and returns its path.
func write(t testing.TB, name, content string) string {
	t.Helper()
	return writeIn(t, t.TempDir(), name, content)
}

func writeIn(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func encode(t testing.TB, as encoding.Encoding, text string) string {
	t.Helper()
	encoded, err := as.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func load(t testing.TB, options taskfile.Options) *taskfile.Input {
	t.Helper()
	in, err := taskfile.Load(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close() })
	return in
}

type failer interface{ Fatal(...any) }

func collect[T any](t failer, all iter.Seq2[T, error]) (items []T) {
	for item, err := range all {
		if err != nil {
			t.Fatal(err)
		}
		items = append(items, item)
	}
	return items
}

// specs returns the tasks of an input, wherever they are.
func specs(t failer, in *taskfile.Input) []tasks.Spec {
	if in.Stream != nil {
		return collect(t, in.Stream)
	}
	return append(in.Tasks, in.Steps...)
}

func mentions(t testing.TB, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in:\n%.2000s", word, text)
		}
	}
}

// refusal returns the message of an input that must not load.
func refusal(t testing.TB, options taskfile.Options) string {
	t.Helper()
	in, err := taskfile.Load(options)
	if err == nil {
		in.Close()
		t.Fatal("the input was accepted")
	}
	return err.Error()
}
