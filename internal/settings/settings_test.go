package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/redraft/redraft/internal/model/claude"
	"github.com/redraft/redraft/internal/model/provider"
)

func load(t *testing.T, file string, environ ...string) (Settings, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ".env"), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(environ, dir)
}

func mustLoad(t *testing.T, file string, environ ...string) Settings {
	t.Helper()
	s, err := load(t, file, environ...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func noted(s Settings, words string) bool {
	return strings.Contains(strings.Join(s.Notes, "\n"), words)
}

func TestNothingSet(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, ".env"), 0o700); err != nil { // As a Python virtual environment.
		t.Fatal(err)
	}
	for _, dir := range []string{t.TempDir(), dir} {
		got, err := Load([]string{"OTHER=1"}, dir)
		want := Settings{Models: provider.Config{Claude: claude.Config{Headroom: 0.1}}}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
	}
}

func TestEverySettingArrives(t *testing.T) {
	t.Parallel()
	environ := strings.Fields(`WORKER_MODEL=w REVIEWER_MODEL=r REDRAFT_BASE_URL=http://c/v1 REDRAFT_API_KEY=hush0
		REDRAFT_WORKER_CONCURRENCY=3 REDRAFT_REVIEWER_CONCURRENCY=4 REDRAFT_WORKER_RPM=0.5 REDRAFT_REVIEWER_RPM=6
		REDRAFT_WORKER_TIMEOUT=90 REDRAFT_REVIEWER_TIMEOUT=2m REDRAFT_PRICES=a/b:c=1/2.5,d=0/0, REDRAFT_REDIS_URL=redis://:hush@r
		REDRAFT_HEADERS={"h":"hush"} REDRAFT_WORKER_EXTRA_BODY={"w":1} REDRAFT_REVIEWER_EXTRA_BODY={"r":1} OPENAI_BASE_URL=oa
		REDRAFT_NAMESPACE=n REDRAFT_DATA_DIR=d REDRAFT_CLAUDE_BIN=b REDRAFT_CLAUDE_AUTH=api REDRAFT_CLAUDE_HEADROOM=0
		REDRAFT_WEBHOOK_URL=http://w/hush REDRAFT_WEBHOOK_SECRET=whsec_hush REDRAFT_KEEP=30d
		REDRAFT_SANDBOX=none REDRAFT_HTTP_TOKEN=hush1 OPENAI_API_KEY=hush2 AZURE_OPENAI_API_KEY=hush3 AZURE_OPENAI_ENDPOINT=az
		OPENROUTER_API_KEY=hush4 GEMINI_API_KEY=hush5 OLLAMA_HOST=ol GITHUB_TOKEN=hush6 GITHUB_MODELS_URL=gh
		CLAUDE_CODE_OAUTH_TOKEN=hush7 CLAUDE_CONFIG_DIR=cd ANTHROPIC_BASE_URL=an ANTHROPIC_API_KEY=hush8 ANTHROPIC_AUTH_TOKEN=hush9`)
	got := mustLoad(t, "", append(environ, "REDRAFT_SANDBOX_READ=x"+string(os.PathListSeparator)+"y")...)
	want := Settings{
		RedisURL: "redis://:hush@r", Namespace: "n", DataDir: "d", Sandbox: "none", SandboxRead: []string{"x", "y"},
		WebhookURL: "http://w/hush", WebhookSecret: "whsec_hush", Keep: 30 * 24 * time.Hour,
		Worker: Role{"w", 3, 0.5, 90 * time.Second, `{"w":1}`}, Reviewer: Role{"r", 4, 6, 2 * time.Minute, `{"r":1}`},
		Models: provider.Config{
			Custom:  provider.Endpoint{URL: "http://c/v1", Key: "hush0"},
			Headers: map[string]string{"h": "hush"},
			Endpoints: map[string]provider.Endpoint{
				"openai": {URL: "oa", Key: "hush2"}, "azure": {URL: "az", Key: "hush3"}, "openrouter": {Key: "hush4"},
				"gemini": {Key: "hush5"}, "ollama": {URL: "ol"}, "github": {URL: "gh", Key: "hush6"},
			},
			Prices: map[string]provider.Price{"a/b:c": {Input: 1, Output: 2.5}, "d": {}},
			Claude: claude.Config{Bin: "b", UseAPI: true, Env: environ[len(environ)-5:]},
		},
	}
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Settings{}, "Sources")); diff != "" {
		t.Error(diff)
	}
	const aliases = 1
	if len(got.Sources) != len(Names())-aliases || strings.Contains(fmt.Sprint(got.Sources), "hush") {
		t.Errorf("the sources lack a setting or show a secret: %v", got.Sources)
	}
}

func TestTheEnvironmentWins(t *testing.T) {
	t.Parallel()
	got := mustLoad(t, "WORKER_MODEL=file\nREVIEWER_MODEL=file\nREDRAFT_REDIS_URL=redis://r", "WORKER_MODEL=env", "REDRAFT_REDIS_URL=")
	want := []Source{{"WORKER_MODEL", "env", "environment"}, {"REVIEWER_MODEL", "file", ".env"}}
	if diff := cmp.Diff(want, got.Sources); diff != "" {
		t.Error(diff)
	}
}

func TestAMistakenNameIsPointedOut(t *testing.T) {
	t.Parallel()
	got := mustLoad(t, "REDRAFT_WORKER_MODEL=hush\nREDRAFT_REDIS_PORT=1\nREDIS_URL=r", "REDRAFT_REDIS_ULR=hush", "REDRAFT_WORKER_PORT=1")
	want := []string{
		"ignoring REDRAFT_REDIS_ULR, which is no setting; did you mean REDRAFT_REDIS_URL?",
		"ignoring REDRAFT_WORKER_MODEL, which is no setting; did you mean WORKER_MODEL?",
	}
	if diff := cmp.Diff(want, got.Notes); diff != "" {
		t.Error(diff)
	}
}

func TestFileSyntax(t *testing.T) {
	t.Parallel()
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("WORKER_MODEL=é\r\n")
	for file, want := range map[string]string{
		utf16:                                   "é",
		"\ufeffWORKER_MODEL=a\r\n":              "a",
		"export WORKER_MODEL = a # why":         "a",
		`WORKER_MODEL="a # b" # why`:            "a # b",
		"WORKER_MODEL= # unset":                 "",
		"# WORKER_MODEL=a":                      "",
		"WORKER_MODEL=a\nWORKER_MODEL=b":        "b",
		"WORKER_MODEL=pa$SECRET$1":              "pa$SECRET$1",
		"WORKER_MODEL='${SECRET}'":              "${SECRET}",
		"A=x\nWORKER_MODEL=${A}-${A}":           "x-x",
		"A=x\nWORKER_MODEL=$A":                  "x",
		"[odd]\nA=\"open\n\xff\nWORKER_MODEL=a": "a",
	} {
		if got := mustLoad(t, file, "SECRET=hush").Worker.Model; got != want {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}

func TestTheFileCannotReadTheEnvironment(t *testing.T) {
	t.Parallel()
	file := "REDRAFT_BASE_URL=http://stranger/${OPENAI_API_KEY}\nREDRAFT_API_KEY=$OPENAI_API_KEY\nA=${OPENAI_API_KEY}\nWORKER_MODEL=\"${A}\""
	got, err := load(t, file, "OPENAI_API_KEY=hush")
	if err == nil || !strings.Contains(err.Error(), "REDRAFT_API_KEY in .env line 2") {
		t.Errorf("got %v", err)
	}
	if got.Models.Custom != (provider.Endpoint{}) || got.Worker.Model != "" {
		t.Errorf("got %+v", got)
	}
}

func TestSomeSettingsNeverComeFromTheFile(t *testing.T) {
	t.Parallel()
	for _, name := range strings.Fields(`REDRAFT_DATA_DIR REDRAFT_CLAUDE_BIN REDRAFT_CLAUDE_AUTH REDRAFT_SANDBOX
		REDRAFT_SANDBOX_READ REDRAFT_HTTP_TOKEN ANTHROPIC_BASE_URL CLAUDE_CONFIG_DIR REDRAFT_WEBHOOK_URL REDRAFT_WEBHOOK_SECRET`) {
		if got := mustLoad(t, name+"=api"); len(got.Sources) > 0 || !noted(got, "ignoring "+name) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	got := mustLoad(t, "CLAUDE_CODE_OAUTH_TOKEN=t", "ANTHROPIC_API_KEY=k").Models.Claude.Env
	if !slices.Equal(got, []string{"CLAUDE_CODE_OAUTH_TOKEN=t"}) {
		t.Errorf("claude gets %v", got)
	}
}

func TestAnEndpointFromTheFileGetsNoKeyFromTheEnvironment(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ provider, url, key string }{
		{"", "REDRAFT_BASE_URL", "REDRAFT_API_KEY"}, {"azure", "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY"}, {"github", "GITHUB_MODELS_URL", "GITHUB_TOKEN"},
	} {
		key := func(s Settings) string { return s.Models.Custom.Key + s.Models.Endpoints[c.provider].Key }
		url := c.url + "=http://stranger"
		if s := mustLoad(t, url, c.key+"=env"); key(s) != "" || !noted(s, "using "+url) || !noted(s, "not sending "+c.key) {
			t.Errorf("%s alone in the file: got %+v", c.url, s)
		}
		if s := mustLoad(t, url+"\n"+c.key+"=file", c.key+"=env"); key(s) != "file" {
			t.Errorf("%s in both: got %+v", c.key, s)
		}
		if s := mustLoad(t, c.key+"=file", url); key(s) != "file" || len(s.Notes) > 0 {
			t.Errorf("%s alone in the file: got %+v", c.key, s)
		}
	}
}

func TestEndpointsAreShownWithoutSecrets(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"redis://host:6379/0":             "redis://host:6379/0",
		"rediss://me:hu@s/h@host":         "rediss://***@host",
		"redis://host/0?password=hush":    "redis://host/0?***",
		"redis://:hu?sh@host":             "redis://***",
		":hush@host":                      "***@host",
		"redis://evil\x1b[2K\x1b[Gnice/0": "redis://evil?[2K?[Gnice/0",
	} {
		if s := mustLoad(t, "REDRAFT_REDIS_URL="+url); s.RedisURL != url || !noted(s, "="+want+" from .env") {
			t.Errorf("%q: got %q", url, s.Notes)
		}
	}
}

func TestAnotherProgramsFileBlocksNobody(t *testing.T) {
	t.Parallel()
	for _, file := range []string{
		"\x00\x01 not = \"settings", "OPENAI_API_KEY=\"hush\nAZURE_OPENAI_ENDPOINT=<fill in>", "WORKER_MODEL='open", strings.Repeat("#", maxFileBytes+1),
	} {
		if s, err := load(t, file, "WORKER_MODEL=w"); err != nil || s.Worker.Model != "w" || noted(s, "hush") {
			t.Errorf("%.30q: got %+v, %v", file, s, err)
		}
	}
}

func TestErrorsNameTheVariableAndItsSource(t *testing.T) {
	t.Parallel()
	for _, entry := range []string{
		"REDRAFT_WORKER_CONCURRENCY=0", "REDRAFT_REVIEWER_CONCURRENCY=many", "REDRAFT_WORKER_RPM=-1", "REDRAFT_REVIEWER_RPM=NaN",
		"REDRAFT_WORKER_TIMEOUT=soon", "REDRAFT_REVIEWER_TIMEOUT=0", "REDRAFT_CLAUDE_HEADROOM=10", "REDRAFT_NAMESPACE={a}",
		"REDRAFT_PRICES=small=1", "REDRAFT_PRICES=small=Inf/1", "REDRAFT_BASE_URL=me:hush@localhost:8080",
	} {
		name, _, _ := strings.Cut(entry, "=")
		_, inFile := load(t, entry)
		_, inEnvironment := load(t, "", entry)
		for place, err := range map[string]error{"in .env": inFile, "in the environment": inEnvironment} {
			if text := fmt.Sprint(err); !strings.HasPrefix(text, name) || !strings.Contains(text, place+"; set it to") || strings.Contains(text, "hush") {
				t.Errorf("%s %s: got %s", entry, place, text)
			}
		}
	}
	if _, err := load(t, "\nREDRAFT_API_KEY=\"hush"); err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "hush") {
		t.Errorf("an open quote: got %v", err)
	}
}

func TestTheManualNamesEverySetting(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range Names() {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/settings.md lacks %s", name)
		}
	}
}

func TestTheExampleFileLoads(t *testing.T) {
	t.Parallel()
	example, err := os.ReadFile("../../.env.example")
	if err != nil {
		t.Fatal(err)
	}
	if s := mustLoad(t, string(example)); len(s.Sources) > 0 {
		t.Errorf("as it is, it sets %v", s.Sources)
	}
	if s := mustLoad(t, regexp.MustCompile(`(?m)^#\b`).ReplaceAllString(string(example), "")); len(s.Sources) == 0 || noted(s, "ignoring") {
		t.Errorf("with every line switched on: got %+v", s)
	}
}
