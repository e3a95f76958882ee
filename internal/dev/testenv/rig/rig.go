// Package rig runs Redraft's programs as real processes, for tests.
//
// Each [Rig] has a clean environment, its own home and working folder, scripted models, a stand-in
// claude and, if asked, a real Redis. Nothing of the developer's own set-up reaches it. A package that
// uses it calls [Main] from TestMain.
package rig

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
)

// The worker's settings in every rig.
const (
	// Key is made up.
	Key = "sk-scripted-5f0c1d7e9a"
	// Worker is the default model. It costs $1 a million tokens in, and $2 out.
	Worker = "small"
	// Strong is a second model, at the same price.
	Strong = "strong"
)

// A Rig is one user's machine, which lasts until the test ends.
type Rig struct {
	*Models
	// Dir is the working folder, and DataDir holds the local file.
	Dir, DataDir string
	// Redis is nil in local mode.
	Redis *testenv.RedisServer

	t     testing.TB
	env   map[string]string
	input string
}

// New returns a rig in local mode. Its checks run without the sandbox, so that it needs only Go.
func New(t testing.TB) *Rig {
	t.Helper()
	bin, root := programs(t), t.TempDir()
	folder := func(name string) string {
		path := filepath.Join(root, name)
		if err := os.Mkdir(path, 0o700); err != nil {
			t.Fatal(err)
		}
		return path
	}
	home, scratch, races := folder("home"), folder("tmp"), folder("races")
	t.Cleanup(func() { reportRaces(t, races) })
	r := &Rig{Models: startModels(t), Dir: folder("work"), DataDir: folder("data"), t: t}
	r.env = map[string]string{
		// The stand-in comes first on PATH too, so that no test can reach a logged-in claude.
		"PATH": bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME": home, "USERPROFILE": home, "SYSTEMROOT": os.Getenv("SYSTEMROOT"),
		"TMPDIR": scratch, "TMP": scratch,
		"GORACE": `atexit_sleep_ms=0 log_path="` + filepath.Join(races, "report") + `"`,

		"WORKER_MODEL":       Worker,
		"REDRAFT_BASE_URL":   r.URL,
		"REDRAFT_API_KEY":    Key,
		"REDRAFT_PRICES":     Worker + "=1/2," + Strong + "=1/2",
		"REDRAFT_DATA_DIR":   r.DataDir,
		"REDRAFT_SANDBOX":    "none",
		"REDRAFT_CLAUDE_BIN": Program(t, "claude"),
		"ANTHROPIC_BASE_URL": r.URL,
	}
	return r
}

// OnRedis returns a rig with a redis-server of its own, which takes the further options.
func OnRedis(t testing.TB, options ...string) *Rig {
	t.Helper()
	server := testenv.Redis(t, options...)
	r := New(t)
	r.Redis, r.env["REDRAFT_REDIS_URL"] = server, server.URL
	return r
}

// OnBothBackEnds makes t parallel, and runs test in local mode and on Redis.
func OnBothBackEnds(t *testing.T, test func(t *testing.T, r *Rig)) {
	t.Parallel()
	t.Run("local", func(t *testing.T) {
		t.Parallel()
		test(t, New(t))
	})
	t.Run("redis", func(t *testing.T) {
		t.Parallel()
		test(t, OnRedis(t))
	})
}

// With returns the same machine with other settings: NAME=VALUE sets one, and NAME alone unsets it.
func (r *Rig) With(settings ...string) *Rig {
	changed := *r
	changed.env = maps.Clone(r.env)
	for _, setting := range settings {
		if name, value, set := strings.Cut(setting, "="); set {
			changed.env[name] = value
		} else {
			delete(changed.env, name)
		}
	}
	return &changed
}

// WithInput returns the same machine, whose programs read text on stdin.
func (r *Rig) WithInput(text string) *Rig {
	changed := *r
	changed.input = text
	return &changed
}

// Path returns where a slash-separated name is in the working folder.
func (r *Rig) Path(name string) string { return filepath.Join(r.Dir, filepath.FromSlash(name)) }

// WriteFile writes a file under the working folder, and returns its name.
func (r *Rig) WriteFile(name, content string) string {
	r.t.Helper()
	err := os.MkdirAll(filepath.Dir(r.Path(name)), 0o700)
	if err == nil {
		err = os.WriteFile(r.Path(name), []byte(content), 0o600)
	}
	if err != nil {
		r.t.Fatal(err)
	}
	return name
}

// ReadFile reads a file under the working folder.
func (r *Rig) ReadFile(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(r.Path(name))
	if err != nil {
		r.t.Fatal(err)
	}
	return string(content)
}

func reportRaces(t testing.TB, folder string) {
	reports, _ := os.ReadDir(folder)
	for _, report := range reports {
		text, _ := os.ReadFile(filepath.Join(folder, report.Name()))
		t.Errorf("a process reported a data race:\n%s", text)
	}
}
