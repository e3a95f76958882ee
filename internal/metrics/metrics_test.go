package metrics

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

var now = time.Unix(1e9, 0)

// scrape counts one review, and checks that each wanted line is served.
func scrape(t *testing.T, gauges Gauges, err error, want ...string) string {
	t.Helper()
	m := New(func(context.Context) (Gauges, error) { return gauges, err })
	m.Observe(loop.Call{
		Stage: tasks.StageReview, Model: "judge", Started: now, Finished: now.Add(3 * time.Second),
		Tokens: tasks.Tokens{Input: 100, Output: 20, Cached: 60, CacheWrite: 30}, Cost: loop.Dollars(0.25),
	}, "ok")
	response := httptest.NewRecorder()
	m.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	text := response.Body.String()
	for _, line := range want {
		if !strings.Contains(text, "\n"+line+"\n") {
			t.Errorf("%s is not in:\n%s", line, text)
		}
	}
	return text
}

// Users' graphs and alerts depend on these names and labels.
func TestNamesAndLabels(t *testing.T) {
	t.Parallel()
	text := scrape(t, Gauges{
		Now:    now,
		Queued: map[ledger.Lane]int{ledger.LaneOf(tasks.StageGenerate, ""): 7, ledger.LaneOf(tasks.StageGenerate, "ollama"): 2},
		Gates: gate.Table{
			"shut":     {Code: tasks.ReasonAuth, Until: now.Add(time.Minute)},
			"reopened": {Code: tasks.ReasonRateLimit, Until: now.Add(-time.Minute)},
		},
	}, nil,
		`redraft_calls_total{model="judge",outcome="ok",stage="review"} 1`,
		`redraft_call_duration_seconds_sum{outcome="ok",stage="review"} 3`,
		`redraft_tokens_total{kind="input",model="judge",stage="review"} 100`,
		`redraft_tokens_total{kind="cached",model="judge",stage="review"} 60`,
		`redraft_tokens_total{kind="cache_write",model="judge",stage="review"} 30`,
		`redraft_cost_usd_total{billing="paid",model="judge",stage="review"} 0.25`,
		`redraft_queue_depth{provider="default",stage="generate"} 7`,
		`redraft_queue_depth{provider="ollama",stage="generate"} 2`,
		`redraft_queue_depth{provider="default",stage="review"} 0`,
		`redraft_queue_depth{provider="default",stage="screen"} 0`,
		`redraft_waits{reason="auth"} 1`,
		`redraft_waits{reason="rate_limit"} 0`,
		`redraft_waits{reason="credit"} 0`,
		`redraft_store_up 1`)
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "redraft_") {
			t.Errorf("a name lacks the prefix: %s", line)
		}
	}
}

func TestAStoreOutageHidesOnlyTheGauges(t *testing.T) {
	t.Parallel()
	text := scrape(t, Gauges{}, errors.New("down"), `redraft_store_up 0`, `redraft_calls_total{model="judge",outcome="ok",stage="review"} 1`)
	if strings.Contains(text, "redraft_queue_depth") {
		t.Errorf("a depth that is not known was served:\n%s", text)
	}
}
