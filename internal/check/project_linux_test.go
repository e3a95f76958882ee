package check

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
)

// withoutOverlay stands for an older bubblewrap or kernel.
func withoutOverlay(runner *Runner) *Runner {
	runner.sandbox.(*bubblewrap).overlayOnce.Do(func() {})
	return runner
}

func TestProjectWithoutOverlay(t *testing.T) {
	t.Parallel()
	testProject(t, withoutOverlay(working(t, Config{CacheDir: t.TempDir()})))
}

func TestDependencies(t *testing.T) {
	t.Parallel()
	h := newHost(t, map[string]string{
		"work/node_modules/dep": "own ", "deps/node_modules/dep": "other ", "deps/web/node_modules/dep": "web ",
		"work/.venv/bin/tool": "#!/bin/sh\necho tool", "work/vendor/dep": "ignored",
	})
	read := strings.Fields(h.expand("@/work/node_modules @/deps/node_modules @/deps/web/node_modules @/work/.venv @/work/vendor"))
	project := newProject(map[string]string{"web/index.js": "", "vendor/dep": "committed "})
	project.Dir = h.expand("@/work")
	for name, runner := range map[string]*Runner{
		"overlay": h.runner(Config{Read: read, CacheDir: t.TempDir()}, ""),
		"copy":    h.runner(Config{Read: read}, ""),
		"none":    New(Config{Read: read, Sandbox: "none"}),
	} {
		got := run(t, runner, Request{Project: project, Command: "cat node_modules/dep web/node_modules/dep vendor/dep && tool"})
		if got.Output != "own web committed tool\n" {
			t.Errorf("%s: got %+v", name, got)
		}
		if name != "none" && run(t, runner, Request{Project: project, Command: "touch node_modules/new"}).Passed {
			t.Errorf("%s: a check wrote to its dependencies", name)
		}
	}
}

func TestChecksSeeNoOtherProject(t *testing.T) {
	t.Parallel()
	cache := t.TempDir()
	runner := working(t, Config{CacheDir: cache, Read: []string{cache}})
	got := run(t, runner, Request{Project: newProject(map[string]string{"a": ""}), Command: "ls " + cache + "/projects"})
	if !got.Passed || got.Output != "" {
		t.Errorf("got %+v", got)
	}
}

func TestGoProjectIsCompiledOnce(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "go")
	runner := working(t, Config{CacheDir: t.TempDir()})
	project := newProject(map[string]string{"go.mod": "module m\n", "a/a.go": "package a\n", "b/b.go": "package b\n"})
	for range 2 { // The second check finds nothing of the first.
		got := run(t, runner, Request{Project: project, Command: "go build -v ./...", Files: map[string]string{"b/b.go": "package b\nvar B int\n"}})
		if !got.Passed || got.Output != "m/b\n" {
			t.Errorf("got %+v, want only the changed package to be compiled", got)
		}
	}
}

// BenchmarkProject checks one changed file in a Go project of 5,000 files and 50 MB.
func BenchmarkProject(b *testing.B) {
	testenv.Need(b, "go")
	files := map[string]string{"go.mod": "module m\n"}
	for i := range 5000 {
		files[fmt.Sprintf("p%d/f%d.go", i/50, i)] = fmt.Sprintf("package p\n\nvar V%d int\n\n// %s\n", i, strings.Repeat("x", 10_000))
	}
	project, cache, bare := newProject(files), b.TempDir(), b.TempDir()
	must(b, unpack(b.Context(), bare, project.Tree.Entries, project.Blobs))
	drafts := 0
	draft := func() string { drafts++; return fmt.Sprintf("package p\n\nvar V0 = %d\n", drafts) }
	for _, command := range []string{"true", "go build ./..."} {
		measure := func(name string, check func()) {
			b.Run(strings.Fields(command)[0]+"/"+name, func(b *testing.B) {
				check()
				for b.Loop() {
					check()
				}
			})
		}
		measure("bare", func() {
			must(b, os.WriteFile(filepath.Join(bare, "p0/f0.go"), []byte(draft()), 0o644))
			cmd := exec.Command("sh", "-c", command)
			cmd.Dir, cmd.Env = bare, append(hostEnvironment(), "GOCACHE="+filepath.Join(cache, "bare"))
			must(b, cmd.Run())
		})
		for name, runner := range map[string]*Runner{
			"overlay": working(b, Config{CacheDir: cache}), "copy": withoutOverlay(working(b, Config{CacheDir: cache})),
		} {
			measure(name, func() {
				if got := run(b, runner, Request{Project: project, Command: command, Files: map[string]string{"p0/f0.go": draft()}}); !got.Passed {
					b.Fatal(got.Output)
				}
			})
		}
	}
}
