package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/tasks"
)

func TestTheSchemasOfferWhatIsAccepted(t *testing.T) {
	t.Parallel()
	spec, err := jsonschema.For[tasks.Spec](nil)
	testenv.Must(t, err)
	delete(spec.Properties, "context_files")
	delete(spec.Properties, "attachments")
	testenv.Same(t, slices.Sorted(maps.Keys(enqueueSchema(true).Properties["steps"].Items.Properties)), slices.Sorted(maps.Keys(spec.Properties)))

	for _, allowed := range []bool{false, true} {
		listed, err := connect(t, servertest.New(t, ""), Options{AllowChecks: allowed}).ListTools(t.Context(), nil)
		testenv.Must(t, err)
		var names []string
		for _, tool := range listed.Tools {
			names = append(names, tool.Name)
		}
		testenv.Same(t, names, []string{"cancel", "enqueue", "results", "run", "status"})
		testenv.Same(t, strings.Contains(encode(listed), `"check":`), allowed)
	}
}

func TestRunReturnsApprovedWorkOnly(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, _ *servertest.Rig, c *caller) {
		has(t, c.text("run", `{"task": "[case-a]"}`, false), `"state":"approved"`, `"output":"draft 1 <of> case-a"`)

		text := c.text("run", `{"task": "[bad]", "max_retries": 1}`, true)
		has(t, text, `"state":"rejected"`, "NO RESULT", servertest.Feedback)
		var job jobView
		testenv.Must(t, json.Unmarshal([]byte(text), &job))
		batch, _, _ := strings.Cut(job.ID, ".")
		for _, id := range []string{job.ID, batch} {
			text += c.text("results", `{"id": "`+id+`"}`, false) + c.text("status", `{"id": "`+id+`"}`, false)
		}
		if strings.Contains(text, "<of>") {
			t.Errorf("a rejected draft was shown unasked: %s", text)
		}
		job = call[jobView](c, "results", `{"id": "`+job.ID+`", "include_unapproved": true}`)
		testenv.Same(t, []string{job.Output, job.UnapprovedDraft}, []string{"", "draft 2 <of> bad"})
	})
}

func TestEnqueueAnswersAtOnceAndWorksOn(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, rig *servertest.Rig, c *caller) {
		const file = `{"key": "k", "defaults": {"max_retries": 0}, "tasks": [{"task": "[slow]"}, {"task": "[bad]"}, {"task": "[case-c]"}]}`
		id := call[batchView](c, "enqueue", file).ID
		testenv.Same(t, call[batchView](c, "enqueue", file).ID, id)
		<-rig.Slow
		testenv.Same(t, call[batchView](c, "status", `{"id": "`+id+`", "wait_seconds": 1}`).State, tasks.BatchRunning)
		rig.Release()
		batch := c.await(id)
		testenv.Same(t, batch.Counts, counts{tasks.Approved: 2, tasks.Rejected: 1})
		has(t, batch.Note, "1 of 3")

		first := call[page](c, "results", `{"id": "`+id+`", "state": "approved", "limit": 1}`)
		second := call[page](c, "results", `{"id": "`+id+`", "state": "approved", "limit": 1, "after": 1}`)
		testenv.Same(t, []int{first.NextAfter, second.NextAfter}, []int{1, 0})
		testenv.Same(t, []string{first.Jobs[0].Output, second.Jobs[0].Output}, []string{"draft 1 <of> slow", "draft 1 <of> case-c"})
	})
}

func TestLongResultsComeInPiecesThatAddUp(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, _ *servertest.Rig, c *caller) {
		id := call[batchView](c, "enqueue", `{"tasks": [`+strings.Repeat(`{"task": "[long]"},`, 11)+`{"task": "[long]"}]}`).ID
		c.await(id)
		var jobs []jobView
		for after := 0; after > 0 || jobs == nil; {
			p := call[page](c, "results", fmt.Sprintf(`{"id": %q, "after": %d}`, id, after))
			if size := len(encode(p.Jobs)); size > pageBytes+100 {
				t.Errorf("a page has %d bytes", size)
			}
			jobs, after = append(jobs, p.Jobs...), p.NextAfter
		}
		testenv.Same(t, len(jobs), 12)

		piece := jobs[11]
		whole := piece.Output
		for piece.NextOffset > 0 {
			has(t, piece.Note, "CLIPPED", fmt.Sprintf("offset=%d.", piece.NextOffset))
			piece = call[jobView](c, "results", fmt.Sprintf(`{"id": %q, "offset": %d}`, piece.ID, piece.NextOffset))
			whole += piece.Output
		}
		testenv.Same(t, whole, servertest.Long)
		has(t, c.text("results", `{"id": "`+piece.ID+`", "offset": 90001}`, true), "past the end")
	})
}

func TestProgressRisesToTheTotal(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, rig *servertest.Rig, c *caller) {
		params := request("run", `{"task": "[slow]"}`)
		params.SetProgressToken("p")
		done := make(chan error, 1)
		go func() {
			_, err := c.CallTool(t.Context(), params)
			done <- err
		}()
		latest := <-c.progress
		rig.Release()
		for latest.Progress < latest.Total {
			next := <-c.progress
			if next.Progress <= latest.Progress || next.ProgressToken != "p" {
				t.Fatalf("%+v came after %+v", next, latest)
			}
			latest = next
		}
		testenv.Same(t, latest.Message, "1 of 1 ended")
		testenv.Must(t, <-done)
	})
}

func TestAWaitEndsWhileTheStoreIsDown(t *testing.T) {
	t.Parallel()
	redis := testenv.Redis(t)
	c := connect(t, servertest.New(t, redis.URL), Options{})
	params := request("status", `{"id": "`+call[batchView](c, "enqueue", `{"tasks": [{"task": "a"}]}`).ID+`", "wait_seconds": 1}`)
	params.SetProgressToken("p")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	done := make(chan error, 1)
	for {
		go func() {
			_, err := c.CallTool(ctx, params)
			done <- err
		}()
		select {
		case <-c.progress:
			redis.Kill()
			testenv.Must(t, <-done)
			return
		case err := <-done: // The second was over before the first look, so ask again.
			testenv.Must(t, err)
		}
	}
}

func TestWorkGoesOnAfterAPersonsVerdict(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, rig *servertest.Rig, c *caller) {
		job := call[jobView](c, "run", `{"task": "[case-a]", "require_approval": true}`)
		testenv.Same(t, job.State, tasks.Held)
		testenv.Same(t, job.Output, "")
		testenv.Must(t, rig.Client.Reject(t.Context(), job.ID, 1, "Shorter."))
		testenv.Eventually(t, "a second draft is held", func() bool {
			return rig.Client.Approve(t.Context(), job.ID, 2) == nil
		})
		testenv.Same(t, call[jobView](c, "results", `{"id": "`+job.ID+`"}`).Output, "draft 2 <of> case-a")
	})
}

func TestEveryAnswerSaysWhenOnlyTheUserCanHelp(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, _ *servertest.Rig, c *caller) {
		id := call[batchView](c, "enqueue", `{"budget": 0.005, "max_workers": 1, "tasks": [{"task": "a"}, {"task": "b"}]}`).ID
		testenv.Same(t, c.await(id).ReasonCode, tasks.ReasonBudget)
		for _, tool := range []string{"status", "results"} {
			for _, id := range []string{id, id + ".2"} {
				has(t, c.text(tool, `{"id": "`+id+`"}`, false), "until the user acts", "budget of $0.005")
			}
		}
	})
}

func TestCancelStopsCallsInFlight(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, rig *servertest.Rig, c *caller) {
		id := call[batchView](c, "enqueue", `{"steps": [{"task": "[slow]"}, {"task": "b"}]}`).ID
		<-rig.Slow
		c.text("cancel", `{"id": "`+id+`"}`, false)
		testenv.Same(t, c.await(id).Counts, counts{tasks.Cancelled: 2})
	})
}

func TestBadCallsTellTheModelWhatToChange(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, rig *servertest.Rig, c *caller) {
		for _, bad := range [][3]string{
			{"run", `{}`, "task"},
			{"run", `{"task": "a", "review_criterion": "b"}`, "review_criteria"},
			{"run", `{"task": "a", "check": "true"}`, "--allow-checks"},
			{"run", `{"task": "a", "context_files": ["tools.go"]}`, "context_files"},
			{"run", `{"tasks": [{"task": "a"}, {"task": "b"}]}`, "enqueue"},
			{"enqueue", `{}`, "tasks"},
			{"enqueue", `{"key": 1, "tasks": [{"task": "a"}]}`, "key"},
			{"enqueue", `{"key": "k", "defaults": {"check": "true"}, "steps": [{"task": "a"}]}`, "--allow-checks"},
			{"status", `{}`, "id"},
			{"status", `{"id": "nonsense", "wait_seconds": 5}`, "UUID"},
			{"results", `{"id": "x", "state": "done"}`, "approved"},
			{"results", `{"id": "x.1", "offset": -1}`, "offset"},
			{"cancel", `{"id": "nonsense"}`, "UUID"},
		} {
			has(t, c.text(bad[0], bad[1], true), bad[2])
		}
		for batch := range rig.Client.List(t.Context(), redraft.ListOptions{}) {
			t.Errorf("stored %+v", batch)
		}
	})
}
