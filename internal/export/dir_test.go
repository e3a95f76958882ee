package export

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error with %q", err, word)
		}
	}
}

func wantFiles(t *testing.T, folder string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	testenv.Must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		got[name] = string(content)
		return err
	}))

	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

// batch returns a Dir and approved jobs whose output is "new N".
func batch(t *testing.T, folder string, force bool, names ...string) (*Dir, []tasks.Job) {
	t.Helper()
	dir, err := NewDir(folder, force, each(numbered(names...)...))
	testenv.Must(t, err)
	var jobs []tasks.Job
	for i, name := range names {
		jobs = append(jobs, tasks.Job{ID: fmt.Sprint("b.", i+1), State: tasks.Approved, OutputFile: name, FinalOutput: fmt.Sprint("new ", i+1)})
	}
	return dir, jobs
}

func TestOnlySuccessesAreWritten(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	dir, jobs := batch(t, filepath.Join(parent, "a", "out"), false, "", "a.go", "a.go", "pkg/b.go")
	testenv.Must(t, dir.Preflight())
	if left, _ := os.ReadDir(parent); len(left) > 0 {
		t.Errorf("Preflight left %v", left)
	}
	jobs[1].State, jobs[3].State = tasks.Rejected, tasks.Completed
	for range 2 { // The same content is no conflict.
		if written, err := dir.Write(each(jobs...)); written != (Written{Files: 3}) || err != nil {
			t.Errorf("got %+v, %v", written, err)
		}
	}
	wantFiles(t, parent, map[string]string{"a/out/1.txt": "new 1", "a/out/3/a.go": "new 3", "a/out/pkg/b.go": "new 4"})
}

func TestOtherContentNeedsForce(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(folder, "1.txt"), []byte("old 1"), 0o700))
	dir, jobs := batch(t, folder, false, "", "")
	wantError(t, dir.Preflight(), "1.txt", "--force")
	_, err := dir.Write(each(jobs...))
	wantError(t, err, "1.txt", "--force")
	wantFiles(t, folder, map[string]string{"1.txt": "old 1", "2.txt": "new 2"})

	dir, jobs = batch(t, folder, true, "", "")
	testenv.Must(t, dir.Preflight())
	_, err = dir.Write(each(jobs...))
	testenv.Must(t, err)
	wantFiles(t, folder, map[string]string{"1.txt": "new 1", "2.txt": "new 2"})
	info, err := os.Stat(filepath.Join(folder, "1.txt"))
	testenv.Must(t, err)
	if info.Mode().Perm() != 0o700 && runtime.GOOS != "windows" {
		t.Errorf("the replaced file has mode %v", info.Mode())
	}
}

func TestPreflightFindsWhatForceCannotFix(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(folder, "file"), nil, 0o600))
	testenv.Must(t, os.Mkdir(filepath.Join(folder, "1.txt"), 0o700))
	dir, _ := batch(t, folder, true, "", "file/a", "file/b", "file/c", "file/d")
	wantError(t, dir.Preflight(), "is a folder", "and 2 more")
	for _, path := range []string{"file", "file/out"} {
		dir, _ := batch(t, filepath.Join(folder, path), true, "")
		wantError(t, dir.Preflight(), "cannot write to")
	}
}

func TestLinksLeadNowhereOutside(t *testing.T) {
	t.Parallel()
	folder, outside := t.TempDir(), t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(outside, "kept"), []byte("old"), 0o600))
	if err := os.Symlink(outside, filepath.Join(folder, "sub")); err != nil {
		t.Skip(err)
	}
	testenv.Must(t, os.Symlink(filepath.Join(outside, "kept"), filepath.Join(folder, "link")))
	dir, jobs := batch(t, folder, true, "sub/a", "link")
	wantError(t, dir.Preflight(), "sub")
	_, err := dir.Write(each(jobs...))
	wantError(t, err, "sub")
	wantFiles(t, outside, map[string]string{"kept": "old"})
	wantFiles(t, folder, map[string]string{"link": "new 2"})
}

func TestTheFilesOfAChangeAreWrittenAndNoneReplacesAnothers(t *testing.T) {
	folder := t.TempDir()
	dir, err := NewDir(folder, true, func(yield func(Planned, error) bool) { _ = yield(Planned{N: 1}, nil) && yield(Planned{N: 2}, nil) })
	testenv.Must(t, err)
	_, err = dir.Write(func(yield func(tasks.Job, error) bool) {
		_ = yield(tasks.Job{ID: "b.1", State: tasks.Approved, Files: map[string]string{"pkg/a.py": "one", "b.py": "b"}}, nil) &&
			yield(tasks.Job{ID: "b.2", State: tasks.Approved, Files: map[string]string{"pkg/a.py": "two"}}, nil)
	})
	testenv.Must(t, err)
	for name, want := range map[string]string{"pkg/a.py": "one", "b.py": "b", "2/pkg/a.py": "two"} {
		got, err := os.ReadFile(filepath.Join(folder, name))
		testenv.Must(t, err)
		testenv.Same(t, string(got), want)
	}
}
