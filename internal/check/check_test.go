//go:build unix

package check

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

func TestMain(m *testing.M) {
	if err := os.Setenv("REDRAFT_API_KEY", "made-up-key"); err != nil {
		panic(err)
	}
	// The same cases every time, unless -rapid.seed says otherwise.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// working returns a Runner whose sandbox works here.
func working(t testing.TB, config Config) *Runner {
	t.Helper()
	if config.Sandbox == "" && runtime.GOOS != "linux" {
		t.Skip("bubblewrap needs Linux")
	}
	runner := New(config)
	if err := runner.Probe(t.Context()); err != nil && config.Sandbox == "" {
		testenv.Missing(t, err.Error())
	} else if err != nil {
		t.Fatal(err)
	}
	return runner
}

func eachSandbox(t *testing.T, test func(*testing.T, *Runner)) {
	t.Parallel()
	for name, setting := range map[string]string{"bwrap": "", "none": "none", "wrapper": "env 'A=b c'"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, working(t, Config{Sandbox: setting, CacheDir: t.TempDir()}))
		})
	}
}

func run(t testing.TB, runner *Runner, request Request) tasks.CheckResult {
	t.Helper()
	result, err := runner.Run(t.Context(), request)
	if err != nil {
		t.Fatalf("%s: %v", request.Command, err)
	}
	return result
}

func TestResults(t *testing.T) {
	files := map[string]string{"pkg/a b.txt": "$(id)", "test.sh": "#!/bin/sh\necho ran", ".hidden": "dot"}
	eachSandbox(t, func(t *testing.T, runner *Runner) {
		for command, want := range map[string]tasks.CheckResult{
			"cat 'pkg/a b.txt' .hidden":                     {Passed: true, Output: "$(id)dot"},
			"./test.sh && echo x >>test.sh && mkdir new":    {Passed: true, Output: "ran\n"},
			"echo out; echo err >&2\nexit 3":                {ExitCode: 3, Output: "out\nerr\n"},
			"cat":                                           {Passed: true},
			`printf 'a\377\000'`:                            {Passed: true, Output: "a\ufffd\ufffd"},
			"env | grep made-up":                            {ExitCode: 1},
			"kill -9 $$":                                    {ExitCode: 137},
			"sleep 60 & echo done":                          {Passed: true, Output: "done\n"},
			"echo 'bwrap: No permissions' >&2; exit 125":    {ExitCode: 125, Output: "bwrap: No permissions\n"},
			"echo before; echo " + startLine + "; exit 127": {ExitCode: 127, Output: "before\n" + startLine + "\n"},
		} {
			got := run(t, runner, Request{Command: command, Files: files})
			if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(got, "Seconds")); diff != "" {
				t.Errorf("%s (-want +got):\n%s", command, diff)
			}
		}
	})
}

func TestATimeOutFailsTheCheck(t *testing.T) {
	eachSandbox(t, func(t *testing.T, runner *Runner) {
		for command, timeout := range map[string]time.Duration{"sleep 60 & sleep 60": time.Nanosecond, "yes é": 200 * time.Millisecond} {
			got := run(t, runner, Request{Command: command, Timeout: timeout})
			if got.Passed || !got.TimedOut || len(got.Output) > maxOutput || !utf8.ValidString(got.Output) ||
				!strings.Contains(got.Output, "more than "+timeout.String()) {
				t.Errorf("%s: got %+.100v", command, got)
			}
		}
	})
}

func TestAnEndedContextIsAnError(t *testing.T) {
	eachSandbox(t, func(t *testing.T, runner *Runner) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		if _, err := runner.Run(ctx, Request{Command: "sleep 60"}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the context's error", err)
		}
	})
}

func TestABadRequestFailsOnlyItsOwnCheck(t *testing.T) {
	t.Parallel()
	for name, request := range map[string]Request{
		"escape":       {Command: "true", Files: map[string]string{"../x": ""}},
		"clash":        {Command: "true", Files: map[string]string{"a": "", "a/b": ""}},
		"long name":    {Command: "true", Files: map[string]string{strings.Repeat("n", 300): ""}},
		"NUL":          {Command: "true\x00"},
		"long command": {Command: strings.Repeat(":;", 1<<17)},
	} {
		if got := run(t, New(Config{Sandbox: "none"}), request); got.Passed || !strings.Contains(got.Output, "cannot run") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestTheScratchFolderIsRemoved(t *testing.T) {
	t.Parallel()
	got := run(t, New(Config{Sandbox: "none"}), Request{Command: "mkdir -p a/b && chmod 0 a && pwd"})
	if _, err := os.Stat(filepath.Dir(got.Output)); !got.Passed || !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %+v and %v, want a folder that is gone", got, err)
	}
}

func TestABrokenWrapperNamesTheCause(t *testing.T) {
	t.Parallel()
	for setting, cause := range map[string]string{
		"/no/such/wrapper":                       "/no/such/wrapper",
		"sh -c 'echo no engine >&2; exit 125'":   "no engine",
		"true":                                   "without running the check",
		"env 'oops":                              "unclosed quote",
		`sh -c 'cd /; exec "$@"' wrong-folder`:   "could not read its file",
		`sh -c 'exec "$@" >/dev/null' no-output`: "without running the check",
	} {
		err := New(Config{Sandbox: setting}).Probe(t.Context())
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "REDRAFT_SANDBOX") {
			t.Errorf("%s: got %v, want %q and the fix", setting, err, cause)
		}
	}
}

func TestAWrapperThatQuotesItsArgumentsHasNotStarted(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{`sh -c 'echo "cannot run $*" >&2; exit 125' wrap`, "echo"} {
		if got, err := New(Config{Sandbox: setting}).Run(t.Context(), Request{Command: "false"}); err == nil {
			t.Errorf("%s: got %+v, want a broken sandbox", setting, got)
		}
	}
}

func TestAWrapperGetsItsPlaceholders(t *testing.T) {
	t.Parallel()
	runner := working(t, Config{Sandbox: `sh -c 'echo pulling an image; exec env "$@"' wrap D={dir} S={seconds} U={user}`})
	got := run(t, runner, Request{
		Command: `cat "$D/a" && test "$U" = "$(id -u):$(id -g)" && echo "$S"`,
		Files:   map[string]string{"a": "limit "}, Timeout: 30 * time.Second,
	})
	if got.Output != "limit 35\n" {
		t.Errorf("got %+v", got)
	}
}

// BenchmarkRun shows what the sandbox adds to a check: the difference of its two lines.
func BenchmarkRun(b *testing.B) {
	for _, sandbox := range []struct{ name, setting string }{{"none", "none"}, {"bwrap", ""}} {
		b.Run(sandbox.name, func(b *testing.B) {
			runner := working(b, Config{Sandbox: sandbox.setting})
			for b.Loop() {
				if got := run(b, runner, Request{Command: "test -s output.txt", Files: map[string]string{"output.txt": "draft"}}); !got.Passed {
					b.Fatal(got.Output)
				}
			}
		})
	}
}
