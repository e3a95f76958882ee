package server

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/export"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

const (
	mixedFile = `{"defaults": {"max_retries": 0}, "tasks": [{"task": "[case-a]"}, {"task": "[bad]"}, {"task": "[case-c]"}, {"task": "[case-d]"}]}`
	unknownID = "00000000-0000-4000-8000-000000000000"
)

type counts = map[tasks.State]int

func TestSubmitPollAndPageThroughResults(t *testing.T) {
	t.Parallel()
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		rig.Work(t)
		s := start(t, rig)
		id := s.submit(mixedFile)
		testenv.Same(t, s.await(id, tasks.BatchFinished).Counts, counts{tasks.Approved: 3, tasks.Rejected: 1})

		var printed strings.Builder
		testenv.Must(t, export.JSONL(&printed, rig.Client.Results(t.Context(), id, redraft.Filter{})))
		lines := strings.SplitAfter(printed.String(), "\n")
		for query, want := range map[string]string{
			"":                                printed.String(),
			"?limit=2":                        lines[0] + lines[1],
			"?after=2&limit=9":                lines[2] + lines[3],
			"?after=4":                        "",
			"?state=approved&after=1&limit=1": lines[2],
		} {
			testenv.Same(t, s.do("GET /v1/batches/"+id+"/results"+query, "").is(200).body, want)
		}
		testenv.Same(t, s.do("GET /v1/jobs/"+id+".2", "").is(200).body, lines[1])
		if metrics := s.do("GET /metrics", "").is(200).body; !strings.Contains(metrics, "redraft_calls_total") {
			t.Errorf("the metrics count no calls:\n%s", metrics)
		}
	})
}

func TestAKeyReturnsItsBatch(t *testing.T) {
	t.Parallel()
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		s := start(t, rig)
		first := s.do("POST /v1/batches", mixedFile, "Idempotency-Key", "k").is(201)
		again := s.do("POST /v1/batches", mixedFile, "Idempotency-Key", "k").is(200)
		testenv.Same(t, "/v1/batches/"+decode[tasks.Batch](again).ID, first.header.Get("Location"))
		s.do("POST /v1/batches", `{"task": "other"}`, "Idempotency-Key", "k").refuses(409, "key")
		s.do("POST /v1/batches", mixedFile, "Idempotency-Key", " ").refuses(400, "empty")
	})
}

func TestNewBatchesDoNotShiftThePages(t *testing.T) {
	t.Parallel()
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		s := start(t, rig)
		testenv.Same(t, s.do("GET /v1/batches", "").body, `{"batches":[],"next":null}`+"\n")
		for _, name := range []string{"a", "b", "c", "d"} {
			s.submit(`{"task": "` + name + `"}`)
		}
		var pages []string
		for after := ""; after != "" || pages == nil; {
			page := decode[batchPage](s.do("GET /v1/batches?limit=2&after="+after, "").is(200))
			names := ""
			for _, batch := range page.Batches {
				names += batch.Name
			}
			pages, after = append(pages, names), string(page.Next)
			s.submit(`{"task": "newer"}`)
		}
		testenv.Same(t, pages, []string{"dc", "ba"})
	})
}

func TestCancelAndRetry(t *testing.T) {
	t.Parallel()
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		s := start(t, rig)
		id := s.submit(mixedFile)
		s.do("POST /v1/jobs/"+id+"/cancel", "").refuses(404, "is a batch")
		s.do("POST /v1/batches/"+id+".1/cancel", "").refuses(404, "job's id")
		testenv.Same(t, decode[tasks.Job](s.do("POST /v1/jobs/"+id+".1/cancel", "").is(200)).State, tasks.Cancelled)
		testenv.Same(t, s.await(id, tasks.BatchRunning).Counts[tasks.Cancelled], 1)
		s.do("POST /v1/batches/"+id+"/cancel", "{}").is(200)
		testenv.Same(t, s.await(id, tasks.BatchFinished).Counts, counts{tasks.Cancelled: 4})

		rig.Work(t)
		s.do("POST /v1/jobs/"+id+"/retry", "").refuses(404, "is a batch")
		s.do("POST /v1/batches/"+id+"/retry", "").is(200)
		testenv.Same(t, s.await(id, tasks.BatchFinished).Counts, counts{tasks.Approved: 3, tasks.Rejected: 1})
		s.do("POST /v1/batches/"+id+"/retry", `{"rejected": true}`).is(200)
		s.await(id, tasks.BatchFinished)
		testenv.Same(t, len(rig.Prompts("bad")), 2)

		s.do("POST /v1/jobs/"+id+".1/retry", "").refuses(409, "nothing to retry")
		s.do("POST /v1/jobs/"+id+".2/retry", `{"rejected": true}`).is(200)
		s.await(id, tasks.BatchFinished)
		testenv.Same(t, len(rig.Prompts("bad")), 3)
	})
}

func TestResumeRaisesTheBudget(t *testing.T) {
	t.Parallel()
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		rig.Work(t)
		s := start(t, rig)
		id := s.submit(`{"budget": 0.015, "max_workers": 1, "tasks": [{"task": "[case-a]"}, {"task": "[case-b]"}]}`)
		testenv.Same(t, s.await(id, tasks.BatchPaused).ReasonCode, tasks.ReasonBudget)
		testenv.Same(t, decode[tasks.Batch](s.do("POST /v1/batches/"+id+"/resume", "").is(200)).Budget, 0.015)
		testenv.Same(t, decode[tasks.Batch](s.do("POST /v1/batches/"+id+"/resume", `{"budget": 1}`).is(200)).Budget, 1)
		testenv.Same(t, s.await(id, tasks.BatchFinished).Counts, counts{tasks.Approved: 2})
	})
}

func TestAnApprovalIsForTheAttemptThatWasSeen(t *testing.T) {
	t.Parallel()
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		rig.Work(t)
		s := start(t, rig)
		id := s.submit(`{"task": "[case-a]", "require_approval": true, "max_retries": 0}`)
		job := "POST /v1/jobs/" + id + ".1/"
		s.await(id, tasks.BatchPaused)
		s.do(job+"reject", "").refuses(400, "feedback")
		s.do(job+"reject", `{"attempt": 1, "feedback": "Use British spelling."}`).is(200)
		s.await(id, tasks.BatchPaused)
		if !strings.Contains(rig.Prompts("case-a")[1], "Use British spelling.") {
			t.Error("the feedback did not reach the worker")
		}
		s.do(job+"approve", `{"attempt": 1}`).refuses(409, "attempt 2")
		s.do(job+"approve", `{"attempt": 0}`).refuses(400, "above 0")
		s.do(job+"approve", `{"attempt": null}`).refuses(400, "above 0")
		s.do(job+"approve", `{"attempt": "2"}`).refuses(400, `"attempt" must be a whole number`)
		s.do(job+"reject", `{"attempt": 0, "feedback": "No."}`).refuses(400, "above 0")
		s.do(job+"approve?attempt=1", "").refuses(400, "JSON body")
		testenv.Same(t, decode[tasks.Job](s.do(job+"approve", "").is(200)).FinalOutput, "draft 2 <of> case-a")
		s.do(job+"approve", `{"attempt": 2}`).refuses(409, "approved")
	})
}

func TestBadRequestsGetOneShapeAndStoreNothing(t *testing.T) {
	t.Parallel()
	servertest.OnBoth(t, func(t *testing.T, rig *servertest.Rig) {
		s := start(t, rig)
		batch := "/v1/batches/" + s.submit(mixedFile)
		for _, c := range []struct {
			route, body string
			status      int
			hint        string
		}{
			{"POST /v1/batches", "", 400, "request"},
			{"POST /v1/batches", `{"task": `, 400, "request"},
			{"POST /v1/batches", `{"task": "a", "review_criterion": "b"}`, 400, "review_criteria"},
			{"POST /v1/batches", `[{"task": "a"}, {"task": "b", "max_retries": -1}]`, 400, "max_retries"},
			{"POST /v1/batches", `{"task": "a", "check": "true"}`, 400, "--allow-checks"},
			{"POST /v1/batches", `{"task": "a", "context_files": ["api_test.go"]}`, 400, "context_files"},
			{"GET /v1/batches?limit=0", "", 400, "1 to 1000"},
			{"GET /v1/batches?page=2", "", 400, "after, label, limit"},
			{"GET /v1/batches?after=" + unknownID, "", 404, "first page"},
			{"GET /v1/batches/" + unknownID, "", 404, unknownID},
			{"GET /v1/batches/" + unknownID + "/results", "", 404, unknownID},
			{"GET /v1/batches/" + unknownID + "/events", "", 404, unknownID},
			{"GET /v1/jobs/nonsense", "", 404, "BATCH.N"},
			{"GET " + batch + "/results?state=done", "", 400, "approved"},
			{"GET " + batch + "/results?after=x", "", 400, "after"},
			{"POST " + batch + "/resume", `{"budget": "5"}`, 400, `"budget" must be a number`},
			{"POST " + batch + "/resume", `{"budget": -1}`, 400, "budget"},
			{"POST " + batch + "/resume", `{"budget": 0}`, 400, "above 0"},
			{"POST " + batch + "/resume", `{"budget": null}`, 400, "above 0"},
			{"GET " + batch + "/results?state=failed&state=rejected", "", 400, "one value"},
			{"POST " + batch + "/retry", `{"rejectd": true}`, 400, "rejectd"},
			{"POST " + batch + "/retry", `{} {}`, 400, "one JSON object"},
			{"POST " + batch + "/retry", `[]`, 400, "one JSON object"},
			{"GET /v1/nothing", "", 404, "no route"},
			{"GET " + batch + "/cancel", "", 405, "POST"},
			{"DELETE /v1/batches", "", 405, "POST or GET"},
			{"POST /healthz", "", 405, "GET"},
		} {
			s.do(c.route, c.body).refuses(c.status, c.hint)
		}
		testenv.Same(t, len(decode[batchPage](s.do("GET /v1/batches", "")).Batches), 1)
	})
}

func TestChecksCanBeAllowed(t *testing.T) {
	t.Parallel()
	s := listen(t, New(servertest.New(t, "").Client, Options{Token: token, AllowChecks: true}))
	s.do("POST /v1/batches", `{"task": "a", "check": "true"}`).is(201)
}

func TestAStoreOutageIsNotTheCallersFault(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	s := start(t, servertest.New(t, redis.URL))
	id := s.submit(mixedFile)
	redis.Kill()
	s.do("GET /v1/batches/"+id, "").refuses(503, "")
	s.do("GET /healthz", "").is(200)
}

func TestResultsThatBreakOffDoNotPassForWhole(t *testing.T) {
	t.Parallel()
	rig := servertest.New(t, "")
	s := start(t, rig)
	// More than the connection's buffers hold, so the answer is under way when the store closes.
	specs := make([]tasks.Spec, 1000)
	for i := range specs {
		specs[i].Task = strings.Repeat("word ", 4000)
	}
	batch, err := rig.Client.Enqueue(t.Context(), tasks.Submission{Tasks: specs})
	testenv.Must(t, err)
	response := s.open("GET /v1/batches/"+batch.ID+"/results", "")
	defer response.Body.Close()
	testenv.Must(t, rig.Client.Close())
	for decoder := json.NewDecoder(response.Body); err == nil; {
		err = decoder.Decode(new(json.RawMessage))
	}
	testenv.Same(t, err.Error(), "unexpected EOF")
}
