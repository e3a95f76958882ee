package spec_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/spec"
)

func TestReadContext(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	dir, outside := filepath.Join(top, "tasks"), filepath.Join(top, "outside.txt")
	if err := os.MkdirAll(filepath.Join(dir, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"../outside.txt": "café", "sub/old.txt": "caf\xe9", "image": "\x89PNG\x00\x00\x00", "large": strings.Repeat("x", spec.MaxTaskBytes+1),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	for _, good := range [][2]string{{dir, "sub/old.txt"}, {"", outside}} {
		if text, err := spec.ReadContext(good[0], good[1]); err != nil || text != "café" {
			t.Errorf("%s: got %q, %v", good[1], text, err)
		}
	}
	bad := map[string]string{
		"../outside.txt": `"../outside.txt" leaves`, outside: "leaves", "gone": "cannot be read",
		"sub": "not a regular file", "image": "not a text file", "large": "4 MiB",
	}
	if os.Symlink("../outside.txt", filepath.Join(dir, "link")) == nil { // Windows may not allow it.
		bad["link"] = "escapes"
	}
	for path, words := range bad {
		_, err := spec.ReadContext(dir, path)
		wantProblem(t, err, "context_files", words)
	}
}
