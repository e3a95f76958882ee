package dashboard_test

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/redraft/redraft/internal/server/dashboard"
	"github.com/redraft/redraft/tasks"
)

func TestAFormSentTwiceIsOneBatch(t *testing.T) {
	onBothStores(t, func(t *testing.T, r *rig) {
		nonce := func() []string { return r.get("/new").find(`name="nonce" value="([^"]+)"`) }
		form := url.Values{"nonce": nonce(), "task": {"Two\r\nlines"}, "budget": {"1.5"}}
		var clicks sync.WaitGroup
		for range 4 {
			clicks.Go(func() { r.post("/new", form, http.StatusSeeOther) })
		}
		clicks.Wait()
		if all := r.batches(); len(all) != 1 || all[0].Budget != 1.5 || r.job(all[0].ID+".1").Task != "Two\nlines" {
			t.Fatalf("the batches are %+v", all)
		}

		form.Set("task", "Changed after going back")
		r.post("/new", form, http.StatusSeeOther)
		form["nonce"] = nonce()
		r.post("/new", form, http.StatusSeeOther)
		if n := len(r.batches()); n != 3 {
			t.Errorf("a changed form and a new one make %d batches in all, want 3", n)
		}
	})
}

func TestARefusedTaskKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, test := range []struct{ field, value, want string }{
		{"task", " ", "Task: "},
		{"check", "true", "start the server with --allow-checks"},
		{"max_retries", "many", "Retries: must be a whole number"},
		{"max_retries", "21", "Retries: "},
		{"budget", "NaN", "in dollars: must be a number"},
		{"budget", "0", "would mean no limit"},
		{"budget", "-1", "Budget, in dollars: cannot be negative"},
		{"budget", "1,000", "could be 1000 or 1"},
		{"spot_check", "5", "write it as 5%"},
		{"output_file", "../up.txt", "Output file: "},
		{"output_schema", "schema.json", "Output schema: a server reads no file"},
	} {
		form := url.Values{"task": {"x"}, "review_criteria": {markup}}
		form.Set(test.field, test.value)
		problem := r.post("/new", form, http.StatusBadRequest).says(markup).find(`id="problem"[^>]*>([^<]*)`)
		if len(problem) != 1 || !strings.Contains(problem[0], test.want) || strings.Contains(problem[0], "equest") {
			t.Errorf("%s=%s: the problem is %q, want %q in it", test.field, test.value, problem, test.want)
		}
	}
	r.post("/new", url.Values{"task": {strings.Repeat("x", 33<<20)}}, http.StatusRequestEntityTooLarge)
	r.post("/new", url.Values{"task": {strings.Repeat("x", 9<<20)}}, http.StatusBadRequest).says("The form holds 9 MiB")
	if all := r.batches(); len(all) != 0 {
		t.Errorf("refused forms made %d batches", len(all))
	}

	r.handler = dashboard.New(r.client, true)
	r.get("/new").says("A shell command")
	r.post("/new", url.Values{"task": {"x"}, "check": {"true"}}, http.StatusSeeOther)
}

func TestAVerdictIsForTheAttemptThatWasSeen(t *testing.T) {
	onBothStores(t, func(_ *testing.T, r *rig) {
		id := r.work().enqueueJob(tasks.Spec{Task: "x", RequireApproval: true})
		r.awaitJob(id, tasks.Held, 1)
		first := r.get("/jobs/" + id).find(`action="([^"]+attempt[^"]+)"`)
		approve, reject := first[0], first[1]
		r.post(reject, url.Values{"feedback": {" "}}, http.StatusBadRequest).says("needs feedback")
		r.post(reject, url.Values{"feedback": {"Shorter."}}, http.StatusSeeOther)
		r.awaitJob(id, tasks.Held, 2)

		r.post(approve, nil, http.StatusConflict).says("another text", "A person rejected it Shorter.")
		r.post(reject, url.Values{"feedback": {"My long remark."}}, http.StatusConflict).says("My long remark.")
		r.post(strings.Replace(approve, "attempt=1", "attempt=2", 1), nil, http.StatusConflict).says("another text")
		r.post("/jobs/"+id+"/approve", nil, http.StatusBadRequest)
		r.post("/jobs/"+id+"/approve?attempt=0", nil, http.StatusBadRequest)
		r.awaitJob(id, tasks.Held, 2)

		r.post("/jobs/"+id+"/approve?attempt=2", nil, http.StatusSeeOther)
		r.awaitJob(id, tasks.Approved, 2)
	})
}

func TestCancelAndRetry(t *testing.T) {
	onBothStores(t, func(_ *testing.T, r *rig) {
		id := r.enqueue(tasks.Submission{Tasks: []tasks.Spec{{Task: "x"}, {Task: "[reject]", MaxRetries: new(0)}}})
		r.post("/jobs/"+id+"/cancel", nil, http.StatusNotFound)
		r.post("/batches/"+id+".2/cancel", nil, http.StatusNotFound)
		r.post("/jobs/"+id+".1/cancel", nil, http.StatusSeeOther)
		r.get("/batches/"+id).says("1 cancelled", "1 queued")
		r.post("/batches/"+id+"/cancel", nil, http.StatusSeeOther)
		r.get("/batches/" + id).says("2 cancelled")

		r.work().post("/batches/"+id+"/retry", nil, http.StatusSeeOther)
		r.awaitJob(id+".1", tasks.Approved, 1)
		r.awaitJob(id+".2", tasks.Rejected, 1)
		r.post("/jobs/"+id+".1/retry", nil, http.StatusConflict).says("nothing to retry")
		r.post(r.get("/jobs/" + id + ".2").find(`action="([^"]+/retry[^"]*)"`)[0], nil, http.StatusSeeOther)
		r.awaitJob(id+".2", tasks.Rejected, 2)
	})
}

func TestResumeWithABudget(t *testing.T) {
	onBothStores(t, func(_ *testing.T, r *rig) {
		id := r.work().enqueue(tasks.Submission{Tasks: repeat(3, "x"), Budget: 0.001, MaxWorkers: 1})
		r.awaitBatch(id, tasks.BatchPaused)
		r.get("/batches/"+id).says("The budget of $0.001 is spent", "Resume…")
		r.post("/batches/"+id+"/resume", url.Values{"budget": {"lots"}}, http.StatusBadRequest).says("a number of dollars")
		r.post("/batches/"+id+"/resume", url.Values{"budget": {"5"}}, http.StatusSeeOther)
		r.awaitBatch(id, tasks.BatchFinished)
		r.get("/batches/"+id).says("3 approved", "of $5.00")
	})
}
