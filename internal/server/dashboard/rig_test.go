package dashboard_test

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/internal/server/dashboard"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

// markup would run or load something if a page took it for more than text.
const markup = `</pre></textarea></title><script>window.ran = true</script><img src=x onerror="window.ran = true">`

// A rig is a dashboard on a store of its own, with scripted models.
type rig struct {
	t       testing.TB
	client  *redraft.Client
	handler http.Handler
}

func onBothStores(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	t.Run("local", func(t *testing.T) {
		t.Parallel()
		test(t, newRig(t))
	})
	t.Run("redis", func(t *testing.T) {
		t.Parallel()
		test(t, newRig(t, onRedis(t)))
	})
}

func onRedis(t testing.TB) func(*redraft.Config) {
	return func(config *redraft.Config) { config.RedisURL = testenv.Redis(t).URL }
}

// script numbers its drafts, and takes its orders from the task. A draft costs $0.001, and a review $0.01.
func script() func(context.Context, scripted.Call) scripted.Reply {
	var drafts atomic.Int64
	return func(_ context.Context, call scripted.Call) scripted.Reply {
		extra := ""
		if strings.Contains(call.Prompt, "[markup]") {
			extra = "\n" + markup
		}
		var reply scripted.Reply
		switch {
		case call.Model == "judge":
			reply = scripted.Verdict(!strings.Contains(call.Prompt, "[reject]"), "Scripted feedback."+extra)
		case strings.Contains(call.Prompt, "[huge]"):
			reply.Text = strings.Repeat(fmt.Sprintln("This is a line of long scripted draft", drafts.Add(1)), 90_000)
		default:
			reply.Text = fmt.Sprint("This is scripted draft ", drafts.Add(1), extra)
		}
		reply.InputTokens, reply.OutputTokens = 500, 500
		return reply
	}
}

// answering has the models give the reply that special returns, and follow the usual script where that is nil.
func answering(t testing.TB, special func(scripted.Call) *scripted.Reply) func(*redraft.Config) {
	usual := script()
	models, err := scripted.Start(func(ctx context.Context, call scripted.Call) scripted.Reply {
		if reply := special(call); reply != nil {
			return *reply
		}
		return usual(ctx, call)
	})
	testenv.Must(t, err)
	t.Cleanup(models.Close)
	return func(config *redraft.Config) { config.BaseURL = models.URL }
}

func newRig(t testing.TB, options ...func(*redraft.Config)) *rig {
	t.Helper()
	models, err := scripted.Start(script())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(models.Close)
	config := servertest.Config(models.URL, t.TempDir())
	config.Sandbox = "none"
	config.Prices = map[string]redraft.Price{"drafter": {Input: 1, Output: 1}, "judge": {Input: 10, Output: 10}}
	for _, option := range options {
		option(&config)
	}
	client, err := redraft.Open(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return &rig{t, client, dashboard.New(client, false)}
}

// work serves every stage until the test ends.
func (r *rig) work() *rig {
	done := make(chan error)
	go func() { done <- r.client.Work(r.t.Context()) }()
	r.t.Cleanup(func() { r.must(<-done) })
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) enqueue(submission tasks.Submission) string {
	r.t.Helper()
	batch, err := r.client.Enqueue(r.t.Context(), submission)
	r.must(err)
	return batch.ID
}

// enqueueJob returns the id of the only job of a new batch.
func (r *rig) enqueueJob(task tasks.Spec) string {
	r.t.Helper()
	return r.enqueue(tasks.Submission{Tasks: []tasks.Spec{task}}) + ".1"
}

func (r *rig) job(id string) tasks.Job {
	r.t.Helper()
	job, err := r.client.Job(r.t.Context(), id)
	r.must(err)
	return job
}

func (r *rig) awaitJob(id string, state tasks.State, attempts int) {
	r.t.Helper()
	testenv.Eventually(r.t, fmt.Sprintf("the job is %s at attempt %d", state, attempts), func() bool {
		job := r.job(id)
		return job.State == state && job.Attempts == attempts
	})
}

func (r *rig) awaitBatch(id string, state tasks.BatchState) {
	r.t.Helper()
	testenv.Eventually(r.t, "the batch is "+string(state), func() bool {
		batch, err := r.client.Batch(r.t.Context(), id)
		r.must(err)
		return batch.State == state
	})
}

func (r *rig) batches() (all []tasks.Batch) {
	r.t.Helper()
	for batch, err := range r.client.List(r.t.Context(), redraft.ListOptions{}) {
		r.must(err)
		all = append(all, batch)
	}
	return all
}

func repeat(n int, task string) []tasks.Spec {
	specs := make([]tasks.Spec, n)
	for i := range specs {
		specs[i].Task = task
	}
	return specs
}

// products yields rows whose "note" is that of their number, counted from 1.
func products(rows int, notes map[int]string) func(func(tasks.Row, error) bool) {
	return func(yield func(tasks.Row, error) bool) {
		for n := 1; n <= rows; n++ {
			if !yield(tasks.Row{{Column: "sku", Value: fmt.Sprint("K-", n)}, {Column: "note", Value: notes[n]}}, nil) {
				return
			}
		}
	}
}

// An answer is a response, with the means to read it as a person would.
type answer struct {
	t testing.TB
	*httptest.ResponseRecorder
}

func (r *rig) send(method, address string, form url.Values, status int) answer {
	r.t.Helper()
	address, _, _ = strings.Cut(address, "#")
	request := httptest.NewRequest(method, address, strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	a := answer{r.t, httptest.NewRecorder()}
	r.handler.ServeHTTP(a.ResponseRecorder, request)
	if a.Code != status {
		r.t.Fatalf("%s %s gave %d, want %d:\n%.2000s", method, address, a.Code, status, a.text())
	}
	return a
}

func (r *rig) get(address string) answer {
	r.t.Helper()
	return r.send(http.MethodGet, address, nil, http.StatusOK)
}

func (r *rig) post(address string, form url.Values, status int) answer {
	r.t.Helper()
	return r.send(http.MethodPost, address, form, status)
}

var tag = regexp.MustCompile(`<[^>]*>`)

func (a answer) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(a.Body.String(), " "))), " ")
}

func (a answer) says(phrases ...string) answer {
	a.t.Helper()
	for _, phrase := range phrases {
		if text := a.text(); !strings.Contains(text, phrase) {
			a.t.Errorf("the page does not say %q:\n%.3000s", phrase, text)
		}
	}
	return a
}

// find returns what the pattern's group captures, wherever it matches the HTML.
func (a answer) find(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(a.Body.String(), -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}
