package submit

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/store/sqlite"
	"github.com/redraft/redraft/tasks"
)

// BenchmarkWorkspace stores a project of 5,000 files and 50 MB, beside Git doing the same.
func BenchmarkWorkspace(b *testing.B) {
	files := map[string]string{}
	for i := range 5000 {
		var text strings.Builder
		for line := 0; text.Len() < 10_000; line++ {
			fmt.Fprintf(&text, "func name%d() int { return %d }\n", line, i*line)
		}
		files[fmt.Sprintf("pkg%d/file%d.go", i/50, i)] = text.String()
	}
	dir := writeFiles(b, b.TempDir(), files)
	b.Run("submit", func(b *testing.B) {
		file, err := sqlite.Open(b.Context(), filepath.Join(b.TempDir(), "db"))
		testenv.Must(b, err)
		defer file.Close()
		l, err := ledger.Open(b.Context(), file, true)
		testenv.Must(b, err)
		for b.Loop() {
			_, _, err := Store(b.Context(), l, tasks.Submission{Workspace: dir, Tasks: []tasks.Spec{{Task: "x"}}}, func(ledger.Demand) error { return nil }, Reuse{})
			testenv.Must(b, err)
		}
	})
	b.Run("git add", func(b *testing.B) {
		if _, err := exec.LookPath("git"); err != nil {
			b.Skip("needs git")
		}
		for b.Loop() {
			repository := b.TempDir()
			testenv.Must(b, exec.Command("git", "init", "-q", repository).Run())
			testenv.Must(b, exec.Command("git", "-C", repository, "--work-tree", dir, "add", "-A").Run())
		}
	})
}
