package check

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
)

// A madeUpHost is a folder with a home and a working folder in it.
type madeUpHost struct {
	t    *testing.T
	root string
}

// newHost makes files by relative name. Content that starts with "-> " is a link's target.
func newHost(t *testing.T, files map[string]string) madeUpHost {
	t.Helper()
	h := madeUpHost{t, t.TempDir()}
	h.put("home/private", "secret")
	h.put("work/.env", "secret")
	for name, content := range files {
		h.put(name, content)
	}
	return h
}

// expand replaces each @ with the host's folder.
func (h madeUpHost) expand(text string) string { return strings.ReplaceAll(text, "@", h.root) }

func (h madeUpHost) put(name, content string) {
	h.t.Helper()
	path := filepath.Join(h.root, name)
	err := writeFile(path, h.expand(content))
	if target, isLink := strings.CutPrefix(h.expand(content), "-> "); isLink && err == nil && os.Remove(path) == nil {
		err = os.Symlink(target, path)
	}
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h madeUpHost) runner(config Config, path string) *Runner {
	h.t.Helper()
	working(h.t, Config{})
	sandbox := newBubblewrap(config)
	variables := map[string]string{"PATH": h.expand(path)}
	sandbox.host = func() host {
		return host{home: h.expand("@/home"), workingFolder: h.expand("@/work"), getenv: func(name string) string { return variables[name] }}
	}
	return &Runner{sandbox: sandbox, projects: projects{cache: sandbox.projects}}
}

func (h madeUpHost) expect(runner *Runner, pass bool, commands ...string) {
	h.t.Helper()
	for _, command := range commands {
		if got := run(h.t, runner, Request{Command: h.expand(command)}); got.Passed != pass {
			h.t.Errorf("%s: got %+v, want passed to be %v", command, got, pass)
		}
	}
}

func TestTheSystemIsReadOnlyAndPartial(t *testing.T) {
	t.Parallel()
	h := newHost(t, nil)
	runner := h.runner(Config{}, "/usr/bin")
	h.expect(runner, true, "touch a /tmp/a ~/a /dev/shm/a", "echo >/dev/null && echo >/dev/stdout", "grep -q localhost /etc/hosts",
		"grep -q 'CapEff:.0*$' /proc/self/status", "test $(cat /proc/self/oom_score_adj) = 1000")
	h.expect(runner, false, "test -w /", "test -w /usr", "test -w /dev", "test -w /proc/sys/kernel/core_pattern",
		"test -e /etc/shadow", "test -e /var/lib", "test -e @/home/private", "test -e @/work/.env",
		"test -e /tmp/a", "grep -a made-up /proc/[0-9]*/environ")
}

func TestHiddenFoldersStayHiddenUnderReadableOnes(t *testing.T) {
	t.Parallel()
	h := newHost(t, map[string]string{"public": "x", "work/fixtures/a": "x"})
	alias := filepath.Join(t.TempDir(), "alias")
	if err := os.Symlink(h.root, alias); err != nil {
		t.Fatal(err)
	}
	runner := h.runner(Config{Read: []string{alias, h.expand("@/work/fixtures")}, Hide: []string{h.expand("@/data")}}, "/usr/bin")
	h.expect(runner, true, "cat @/public "+alias+"/public @/work/fixtures/a")
	h.put("data/store", "secret")
	h.expect(runner, false, "grep -rs secret @ "+alias+"/", "touch @/new", "touch @/home/new", "touch @/work/fixtures/new")
}

func TestTheWorkingFolderCanBeShownWithoutItsKeys(t *testing.T) {
	t.Parallel()
	h := newHost(t, map[string]string{"work/lib.py": "x", "work/data/store": "secret"})
	runner := h.runner(Config{Read: []string{h.expand("@/work")}, Hide: []string{h.expand("@/work/data")}}, "/usr/bin")
	h.expect(runner, true, "cat @/work/lib.py")
	h.expect(runner, false, "grep -Rs secret @ | grep .", "grep secret @/work/.env", "touch @/work/new")
}

func TestABadReadFolderIsNamed(t *testing.T) {
	t.Parallel()
	h := newHost(t, nil)
	for _, folder := range []string{h.expand("@/typo"), h.expand("@/home"), "/"} {
		err := h.runner(Config{Read: []string{folder}}, "/usr/bin").Probe(t.Context())
		if err == nil || !strings.Contains(err.Error(), "REDRAFT_SANDBOX_READ has "+folder) {
			t.Errorf("%s: got %v", folder, err)
		}
	}
}

func TestToolchainsComeWithoutTheirNeighbours(t *testing.T) {
	t.Parallel()
	const script = "#!/bin/sh\n"
	h := newHost(t, map[string]string{
		"home/.pyenv/shims/py":                   script + "exec @/home/.pyenv/versions/3/bin/py",
		"home/.pyenv/versions/3/bin/py":          script,
		"home/.nvm/v22/bin/npm":                  "-> ../lib/node_modules/npm",
		"home/.nvm/v22/lib/node_modules/npm":     script,
		"home/.nvm/v22/etc/npmrc":                "secret",
		"home/.cargo/bin/rustup":                 script + `cat "$RUSTUP_HOME/toolchains/stable" "$RUSTUP_HOME/settings.toml"`,
		"home/.cargo/credentials.toml":           "secret",
		"home/.rustup/toolchains/stable":         "",
		"home/.rustup/settings.toml":             "",
		"home/sdk/go/bin/gotool":                 script + "cat @/home/sdk/go/src/a",
		"home/sdk/go/pkg/tool/a":                 "",
		"home/sdk/go/src/a":                      "",
		"home/.local/bin/lint":                   "-> @/home/.local/share/pipx/lint/bin/lint",
		"home/.local/bin/notes":                  "-> @/home/private",
		"home/.local/share/keyrings/a":           "secret",
		"home/.local/share/pipx/lint/bin/lint":   script + "cat @/home/.local/share/pipx/lint/lib/a",
		"home/.local/share/pipx/lint/pyvenv.cfg": "",
		"home/.local/share/pipx/lint/lib/a":      "",
		"home/bin/own":                           script,
		"home/lib/node_modules/a":                "secret",
		"home/project/bin/build":                 script,
		"home/project/lib/a":                     "secret",
		"work/.venv/pyvenv.cfg":                  "",
		"work/.venv/bin/venvpy":                  "-> @/home/.pyenv/versions/3/bin/py",
	})
	runner := h.runner(Config{}, "@/home/.pyenv/shims:@/home/.nvm/v22/bin:@/home/.cargo/bin:@/home/sdk/go/bin:"+
		"@/home/.local/bin:@/home/bin:@/home/project/bin:@/work/.venv/bin:@/home:@/work:@:.::/:/no/such")
	h.expect(runner, true, "py", "npm", "rustup", "gotool", "lint", "own", "build", "venvpy")
	h.expect(runner, false, "grep -Rs secret @ | grep .")
}

func TestThereIsNoNetwork(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "curl")
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	request := Request{Command: "curl -s " + server.URL}
	const couldNotConnect = 7
	inside, outside := run(t, working(t, Config{}), request), run(t, New(Config{Sandbox: "none"}), request)
	if inside.ExitCode != couldNotConnect || !outside.Passed || requests.Load() != 1 {
		t.Errorf("got %+v inside, %+v outside and %d requests", inside, outside, requests.Load())
	}
}

func TestADaemonEndsWithItsCheck(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "setsid")
	h := newHost(t, map[string]string{"locks/a": ""})
	// The daemon holds a lock, which is free again only when it is dead.
	h.expect(h.runner(Config{Read: []string{h.expand("@/locks")}}, "/usr/bin"), true,
		"exec 9<@/locks/a && flock 9 && (setsid sleep 60 >/dev/null 2>&1 &)")
	h.expect(New(Config{Sandbox: "none"}), true, "flock -w 20 @/locks/a true")
}

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes gigabytes of memory")
	}
	runner := working(t, Config{})
	for name, limit := range map[string]struct{ command, want string }{
		"memory in sum": {"for i in 1 2 3; do dd if=/dev/zero bs=800M count=1 | sleep 50 & done; wait", "GiB of memory"},
		"one request":   {"dd if=/dev/zero of=/dev/null bs=8G count=1", "memory"},
		"disk":          {"truncate -s 2G big", "size"},
		"processes":     {fmt.Sprintf("for i in $(seq %d); do sleep 50 & done; wait", maxThreads+100), "processes and threads|fork"},
	} {
		got := run(t, runner, Request{Command: limit.command})
		if got.Passed || got.TimedOut || !regexp.MustCompile(limit.want).MatchString(got.Output) {
			t.Errorf("%s: got %+.200v, want a failure with %q", name, got, limit.want)
		}
	}
}

func TestAMissingBubblewrapIsNeverPassedOver(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := New(Config{}).Probe(t.Context()); err == nil || !strings.Contains(err.Error(), "install the package bubblewrap") {
		t.Errorf("got %v", err)
	}
}
