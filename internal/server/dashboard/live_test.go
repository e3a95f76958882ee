package dashboard_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/redraft/redraft/tasks"
)

func TestMarkupStaysText(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := r.browse()
	step := tasks.Spec{Name: markup, Task: "[markup] [reject] {{v}}", MaxRetries: new(1), Check: "cat output.txt"}
	id := r.enqueue(tasks.Submission{Name: markup, Steps: []tasks.Spec{step}, Rows: func(yield func(tasks.Row, error) bool) {
		yield(tasks.Row{{Column: "v", Value: markup}, {Column: markup}}, nil)
	}})
	inert := func() {
		t.Helper()
		b.expect(`[window.ran, document.images.length, document.querySelectorAll("script:not([src^='/static/']), [style]").length]`, ",1,0")
	}

	// The drafts come by a live update first, and then with each page.
	b.open("/jobs/" + id + ".1")
	r.work()
	b.awaitText("#review-2", markup)
	b.awaitText("#draft-2", markup)
	b.awaitText("#diff-2", markup)
	inert()
	for _, address := range []string{"/", "/batches/" + id, "/jobs/" + id + ".1"} {
		b.open(address)
		b.awaitText("main", "<script>window.ran")
		inert()
	}
	b.open("/jobs/" + id + ".1/drafts/1")
	b.awaitText("body", markup)
	b.expect("document.scripts.length", "0")
}

func TestLiveUpdatesLeaveThePersonAlone(t *testing.T) {
	onBothStores(t, func(t *testing.T, r *rig) {
		b := r.browse()
		id := r.enqueue(tasks.Submission{Name: "Select me", Tasks: repeat(60, "x")})
		b.open("/batches/" + id)
		b.click("#open-resume")
		b.do(chromedp.SendKeys(chromedp.CSS("#resume input"), "1.2"))
		r.must(r.client.Cancel(t.Context(), id+".1"))
		b.awaitText("#open-retry", "Retry")
		b.expect(`[document.activeElement.value, document.querySelector(":popover-open").id]`, "1.2,resume")

		b.do(chromedp.KeyEvent(kb.Escape))
		b.eval(`document.querySelector("#job-30 a").focus(), getSelection().selectAllChildren(document.querySelector("#job-30 a"))`)
		const where = `Math.round(document.querySelector("#job-30").getBoundingClientRect().top / 10)`
		before := b.eval(where)
		r.work()
		b.awaitText("h1", "finished")
		b.awaitText("#job-30", "approved")
		b.expect(`[document.activeElement.textContent, getSelection()]`, "Task 30,Task 30")
		b.expect(where, before)

		patched := b.eval(`document.getElementById("jobs").innerText + document.getElementById("report").innerText`)
		b.do(chromedp.Reload())
		b.expect(`document.getElementById("jobs").innerText + document.getElementById("report").innerText`, patched)
	})
}

func TestAHeldDraftIsNeverSwapped(t *testing.T) {
	onBothStores(t, func(t *testing.T, r *rig) {
		b := r.browse()
		id := r.enqueueJob(tasks.Spec{Task: "x", RequireApproval: true})
		b.open("/jobs/" + id)
		r.work()
		b.awaitText("#approve", "Approve attempt 1")
		b.do(chromedp.SendKeys(chromedp.CSS("#reject textarea"), "Half a thou"))

		// The page misses the time between the two drafts, and sees only that the job is still held.
		b.standIn.Store(&badGateway)
		b.awaitText("#offline", "does not answer")
		r.must(r.client.Reject(t.Context(), id, 1, "Someone else was quicker."))
		r.awaitJob(id, tasks.Held, 2)
		b.standIn.Store(nil)
		b.awaitText("#stale", "has changed")
		b.expect(`[...document.querySelectorAll(".draft")].map(e => e.textContent)`, "This is scripted draft 1")
		b.expect(`[document.querySelector("#approve button").disabled, document.activeElement.value]`, "true,Half a thou")

		b.press("#stale a")
		b.awaitText("#draft-2", "This is scripted draft 2")
		b.click("#approve button")
		r.awaitJob(id, tasks.Approved, 2)
	})
}

func TestByKeyboardWithoutJavaScript(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	b := r.browse()
	b.allowScripts(false)
	b.open("/new")
	b.do(chromedp.Focus(chromedp.CSS("[name=task]")))
	b.submit(chromedp.KeyEvent("A haiku\tShort\t \t\t\t\r"))
	id := r.batches()[0].ID + ".1"
	r.awaitJob(id, tasks.Held, 1)

	b.do(chromedp.Reload(), chromedp.Focus(chromedp.CSS("#approve button")))
	b.submit(chromedp.KeyEvent("\tAbout rain\t\r"))
	r.awaitJob(id, tasks.Held, 2)
	if job := r.job(id); job.Task != "A haiku" || job.History[0].Person.Feedback != "About rain" {
		t.Errorf("the job is %+v", job)
	}

	b.do(chromedp.Focus(chromedp.CSS("#open-cancel")))
	b.submit(chromedp.KeyEvent("\r\t\r"))
	r.awaitJob(id, tasks.Cancelled, 2)
}

func TestEveryPageFitsAPhone(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	b := r.browse()
	steps := append(repeat(4, "[markup]"), tasks.Spec{Name: token + token + token, Task: "[markup]", RequireApproval: true})
	id := r.enqueue(tasks.Submission{Name: token + token, Steps: steps})
	r.awaitBatch(id, tasks.BatchPaused)
	b.do(chromedp.EmulateViewport(340, 700))
	for _, address := range []string{"/", "/new", "/batches/" + id, "/jobs/" + id + ".5", "/nowhere"} {
		b.open(address)
		b.expect(`[location.pathname, document.documentElement.scrollWidth <= innerWidth]`, address+",true")
	}
}
