package e2e

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

// Both are made up. The word is in the address's password, path and query.
const (
	hookKey  = "YSBtYWRlLXVwIGtleSBmb3IgdGhlIHRlc3Rz"
	hookWord = "open-sesame"
)

type hook struct {
	ID   string `json:"-"`
	Type string
	Data struct {
		tasks.Batch
		Attempt   int
		BatchName string `json:"batch_name"`
	}
}

// A receiver verifies and records every try.
type receiver struct {
	t        *testing.T
	settings []string
	// status is the answer. Zero gives none.
	status atomic.Int32

	mu    sync.Mutex
	hooks []hook
}

func newReceiver(t *testing.T, status int32) *receiver {
	verifier, err := standardwebhooks.NewWebhook("whsec_" + hookKey)
	testenv.Must(t, err)
	rec := &receiver{t: t}
	rec.status.Store(status)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		h, status := hook{ID: r.Header.Get("webhook-id")}, int(rec.status.Load())
		if err := verifier.Verify(body, r.Header); err != nil || json.Unmarshal(body, &h) != nil {
			t.Errorf("%v in %s", err, body)
		}
		rec.mu.Lock()
		rec.hooks = append(rec.hooks, h)
		rec.mu.Unlock()
		if status == 0 {
			<-r.Context().Done()
			return
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	address := strings.Replace(server.URL, "://", "://me:"+hookWord+"@", 1) + "/" + hookWord + "?key=" + hookWord
	rec.settings = []string{"REDRAFT_WEBHOOK_URL=" + address, "REDRAFT_WEBHOOK_SECRET=whsec_" + hookKey}
	return rec
}

func (rec *receiver) all() []hook {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	return slices.Clone(rec.hooks)
}

// await returns the nth try, from 1.
func (rec *receiver) await(n int) hook {
	rec.t.Helper()
	testenv.Eventually(rec.t, "a webhook comes", func() bool { return len(rec.all()) >= n })
	return rec.all()[n-1]
}

// awaitFinishOf returns the first try that says that a batch has finished.
func (rec *receiver) awaitFinishOf(batch string) hook {
	rec.t.Helper()
	for n := 1; ; n++ {
		if h := rec.await(n); h.Type == "batch.finished" && h.Data.ID == batch {
			return h
		}
	}
}

// got sums the tries up as "batch.finished batch.paused:budget", sorted.
func (rec *receiver) got() string {
	return strings.Join(slices.Sorted(slices.Values(each(rec.all(), func(h hook) string {
		return strings.TrimSuffix(h.Type+":"+string(h.Data.ReasonCode), ":")
	}))), " ")
}

const monitorToken = "a-made-up-token-for-the-metrics"

func scrape(t *testing.T, address string) string {
	request, err := http.NewRequest(http.MethodGet, "http://"+address+"/metrics", nil)
	testenv.Must(t, err)
	request.Header.Set("Authorization", "Bearer "+monitorToken)
	reply, err := http.DefaultClient.Do(request)
	testenv.Must(t, err)
	defer reply.Body.Close()
	metrics, err := io.ReadAll(reply.Body)
	testenv.Must(t, err)
	return string(metrics)
}

func TestCommandsWithoutTheSettingCauseWebhooks(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		rec := newReceiver(t, http.StatusNoContent)
		r.With(rec.settings...).Fleet()
		id := r.Enqueue("Write #1", "--require-approval", "--name", "Nightly", "--label", "team=shop")
		held := rec.await(1)
		same(t, "the first event", []any{held.Type, held.Data.ID, held.Data.Attempt}, []any{"job.held", id + ".1", 1})
		same(t, "its batch", []any{held.Data.BatchName, held.Data.Labels}, []any{"Nightly", tasks.Labels{"team": "shop"}})

		r.Run("reject", id+".1", "--feedback", "Shorter.").Exits(ok)
		same(t, "the attempt that is held next", rec.await(2).Data.Attempt, 2)

		r.Run("cancel", id).Exits(ok)
		cancelled := rec.await(3).Data.Batch
		same(t, "the cancelled batch", []any{cancelled.ID, cancelled.State, cancelled.Cancelled}, []any{id, tasks.BatchFinished, true})

		r.Run("retry", id).Exits(needsPerson)
		rec.await(4)
		r.Run("approve", id+".1").Exits(ok)
		finished, shown := rec.await(5).Data.Batch, r.Batch(id)
		finished.Processes, shown.Processes = nil, nil
		same(t, "the event's data", finished, shown)
		same(t, "the events", rec.got(), "batch.finished batch.finished job.held job.held job.held")
	})
}

func TestAWebhookOutlivesItsSenderAndItsBatch(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		rec := newReceiver(t, http.StatusServiceUnavailable)
		hooked := r.With(rec.settings...)
		address := "127.0.0.1:" + testenv.FreePort(t)
		worker := hooked.With("REDRAFT_HTTP_TOKEN="+monitorToken).Serve("worker", "--listen", address)
		id := r.Enqueue("Write #1", "--no-review")
		first := rec.await(1)
		testenv.Eventually(t, "doctor tells of the failure", func() bool { return strings.Contains(r.Run("doctor").Stdout, "answered 503") })
		hooked.Run("doctor").Prints("REDRAFT_WEBHOOK_URL=***").Hides(hookKey, hookWord)
		holds(t, "the metrics", scrape(t, address), "redraft_webhooks_waiting 1\n", "redraft_webhooks_failing 1\n", "redraft_webhooks_dropped_total 0\n")
		worker.Kill()
		holds(t, "the log", worker.Stderr(), "answered 503")
		lacks(t, "the log", worker.Stderr(), hookKey, hookWord)
		r.Run("delete", id).Exits(ok)

		tried := len(rec.all())
		rec.status.Store(http.StatusOK)
		hooked.Start("serve", "--no-work", "--listen", "127.0.0.1:0")
		same(t, "the try after the kill", rec.await(tried+1), first)
		testenv.Eventually(t, "the outbox is empty", func() bool { return strings.Contains(hooked.Run("doctor").Stdout, "waiting: 0") })
	})
}

func TestEachPauseIsOneWebhook(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		rec := newReceiver(t, http.StatusNoContent)
		r = r.With(append(rec.settings, "REDRAFT_WORKER_CONCURRENCY=1")...)
		r.Script(answer(anyDraft, badKey))
		r.Staff()
		id := batchOf(runJSON(r, needsPerson, "run", "-f", r.Tasks(8), "--no-review", "--first", "1", "--budget", "0.025")[0])
		r.Run("resume", id).Exits(needsPerson) // The key is still bad.

		r.Script(func(_ context.Context, c rig.Call) scripted.Reply { return forACent(c) })
		r.Run("resume", id).Exits(needsPerson).Says("trial")
		r.Run("resume", id).Exits(needsPerson).Says("budget of $0.025")
		r.Run("resume", id).Exits(needsPerson)
		r.Run("resume", id, "--budget", "0.045").Exits(needsPerson)
		r.Run("resume", id, "--budget", "1").Exits(ok)
		rec.await(5)
		same(t, "the events", rec.got(), "batch.finished batch.paused:auth batch.paused:budget batch.paused:budget batch.paused:trial")
	})
}

func TestAPauseForTheSameReasonAfterMoreWorkIsANewWebhook(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		rec := newReceiver(t, http.StatusNoContent)
		r = r.With(rec.settings...)
		r.Staff()
		id := batchOf(runJSON(r, needsPerson, "run", "-f", r.Tasks(3), "--no-review", "--first", "1")[0])
		r.Run("retry", id+".1", "--feedback", "Shorter.").Exits(ok)
		r.Run("cancel", id).Exits(ok)
		rec.await(3)
		same(t, "the events", rec.got(), "batch.finished batch.paused:trial batch.paused:trial")
	})
}

func TestAFleetReportsEachPauseThatNobodyWaitsFor(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		rec := newReceiver(t, http.StatusNoContent)
		var good atomic.Int32 // How many more calls the key lasts.
		r.Script(func(_ context.Context, c rig.Call) scripted.Reply {
			if good.Add(-1) < 0 {
				return badKey
			}
			return c.Oblige()
		})
		r.With(rec.settings...).Serve("worker")
		id := r.Enqueue("-f", r.Tasks(3), "--no-review", "--max-workers", "1")
		same(t, "the state", rec.await(1).Data.State, tasks.BatchPaused)
		good.Store(1)
		r.With(rec.settings...).Serve("worker")
		same(t, "the jobs done by the second pause", rec.await(2).Data.Succeeded(), 1)
		r.Run("cancel", id).Exits(ok)
		rec.await(3)
		same(t, "the events", rec.got(), "batch.finished batch.paused:auth batch.paused:auth")
	})
}

func TestALocalCommandSendsItsLastWebhookBeforeItExits(t *testing.T) {
	rec := newReceiver(t, http.StatusNoContent)
	plain := parallel(t)
	plain.Run("run", "Write #0", "--no-review").Exits(ok) // Nobody has asked for events yet.
	r := plain.With(rec.settings...)
	r.Run("run", "-f", r.Tasks(2), "--no-review", "--first", "1").Exits(needsPerson)
	same(t, "the events", rec.got(), "batch.paused:trial")
	r.Run("cancel", "last").Exits(ok)
	same(t, "the events", rec.got(), "batch.finished batch.paused:trial")

	rec.status.Store(0)
	r.Run("run", "Write #3", "--no-review", "--check", "! env | grep WEBHOOK").Exits(ok).Says("did not answer in time").Hides(hookKey, hookWord)
	same(t, "the event that got no answer", rec.await(3).Type, "batch.finished")
}

func TestWebhookSettingsAreCheckedAndNeverTakenFromDotenv(t *testing.T) {
	rec := newReceiver(t, http.StatusNoContent)
	r := parallel(t)
	r.With(rec.settings[0]).Run("worker").Exits(badInput).Says("REDRAFT_WEBHOOK_SECRET must be").Hides(hookWord)
	r.With("REDRAFT_WEBHOOK_URL="+hookWord, rec.settings[1]).Run("run", "Write #1").Exits(badInput).Says("REDRAFT_WEBHOOK_URL is no").Hides(hookWord)
	r.WriteFile(".env", strings.Join(rec.settings, "\n"))
	r.Run("run", "Write #1", "--no-review").Exits(ok).Says("ignoring REDRAFT_WEBHOOK_URL in .env")
	same(t, "the events", rec.got(), "")
}
