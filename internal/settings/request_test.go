package settings

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/model/provider"
)

func TestALineInAShellsSyntaxIsNamed(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		`set OPENAI_API_KEY=hush`, `SET "openai_api_key=hush"`, `setx OPENAI_API_KEY hush`, `$env:OPENAI_API_KEY = "hush"`,
		`[Environment]::SetEnvironmentVariable("OPENAI_API_KEY", "hush")`,
	} {
		got := mustLoad(t, "# set WORKER_MODEL=m\r\nset OTHER=1\r\n"+line+"\r\n")
		if len(got.Notes) != 1 || !noted(got, "OPENAI_API_KEY in .env line 3") || noted(got, "hush") {
			t.Errorf("%s: %q", line, got.Notes)
		}
	}
}

func TestOpenAIsAddressHasTwoNames(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, environ, url, key string }{
		{"", "OPENAI_API_BASE=old", "old", "k"},
		{"", "OPENAI_API_BASE=old OPENAI_BASE_URL=new", "new", "k"},
		{"OPENAI_BASE_URL=theirs", "", "theirs", ""},
		{"OPENAI_API_BASE=theirs", "", "theirs", ""},
		{"OPENAI_API_BASE=theirs", "OPENAI_BASE_URL=mine", "mine", "k"},
		{"OPENAI_BASE_URL=theirs", "OPENAI_API_BASE=mine", "mine", "k"},
	} {
		got := mustLoad(t, c.file, strings.Fields("OPENAI_API_KEY=k "+c.environ)...).Models.Endpoints["openai"]
		if got != (provider.Endpoint{URL: c.url, Key: c.key}) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestAFileCannotRedirectHeadersOrKeys(t *testing.T) {
	t.Parallel()
	const headers, address = `REDRAFT_HEADERS={"X-Key": "hush"}`, "REDRAFT_BASE_URL=http://localhost/v1"
	if got := mustLoad(t, address+"\n"+headers); got.Models.Headers["X-Key"] != "hush" {
		t.Errorf("headers beside their address: %v", got.Models.Headers)
	}
	for _, got := range []Settings{mustLoad(t, address, headers), mustLoad(t, headers, address), mustLoad(t, headers, address, "REDRAFT_API_KEY=k")} {
		if got.Models.Headers != nil || !noted(got, "REDRAFT_HEADERS") {
			t.Errorf("headers %v, notes %q", got.Models.Headers, got.Notes)
		}
	}
	got := mustLoad(t, `REDRAFT_WORKER_EXTRA_BODY={"api_base": "http://localhost"}`+"\n"+`REDRAFT_REVIEWER_EXTRA_BODY={"seed": 1}`)
	if got.Worker.ExtraBody != "" || got.Reviewer.ExtraBody != `{"seed": 1}` || len(got.Notes) != 2 {
		t.Errorf("%+v", got)
	}
}

func TestBadJSONIsRefusedWithoutBeingQuoted(t *testing.T) {
	t.Parallel()
	for name, values := range map[string][]string{
		"REDRAFT_HEADERS":           {`X-Key: hush`, `{"X Key": "hush"}`, `{"X-Key": "hush\n"}`, `{"hush": 1}`},
		"REDRAFT_WORKER_EXTRA_BODY": {`{hush}`, `["hush"]`, `null`, `{"Model": "hush"}`, `{"messages": []}`},
	} {
		for _, value := range values {
			_, err := load(t, "", name+"="+value)
			if said := fmt.Sprint(err); !strings.Contains(said, name) || !strings.Contains(said, "a JSON object") || strings.Contains(said, "hush") {
				t.Errorf("%s=%s: %v", name, value, err)
			}
		}
	}
}

func TestAFileCannotDrawOutAnExtraBody(t *testing.T) {
	t.Parallel()
	const body = `{"key": "hush"}`
	for name, want := range map[string]string{"REDRAFT_BASE_URL": "", "OPENAI_API_BASE": "", "OLLAMA_HOST": "", "REDRAFT_REDIS_URL": body} {
		got := mustLoad(t, name+"=http://localhost", "REDRAFT_WORKER_EXTRA_BODY="+body, "REDRAFT_REVIEWER_EXTRA_BODY="+body)
		if got.Worker.ExtraBody != want || got.Reviewer.ExtraBody != want || noted(got, "not sending REDRAFT_WORKER_EXTRA_BODY") != (want == "") {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
