package dashboard_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

// read waits until the desk has shown a job for long enough to take its approval.
func (b *browser) read(heading string) {
	b.t.Helper()
	b.awaitText("#heading", heading)
	b.eval(`window.read = false, requestAnimationFrame(() => setTimeout(() => window.read = true, 260))`)
	testenv.Eventually(b.t, "the time to read has passed", func() bool { return b.eval("window.read") == "true" })
}

func TestEachHeldJobTakesOneKey(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	id := r.hold("Job", 25, tasks.Spec{Task: "x"})
	b := r.browse()
	b.open("/batches/" + id + "/desk")
	for n := 1; n <= 25; n++ {
		b.read(fmt.Sprint("Job ", n, " held"))
		b.expect(`document.querySelector("#left").innerText`, fmt.Sprint(26-n, " left"))
		b.keys("a")
	}
	b.awaitText("#heading", "No draft waits")
	b.expect(`[document.activeElement.id, document.querySelector("#said").textContent]`, "heading,Approved: Job 25. 0 left")
	r.awaitBatch(id, tasks.BatchFinished)
	r.expectStates(id, strings.TrimSpace(strings.Repeat("approved ", 25)))
}

func TestSecondThoughtsAtTheDesk(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	id := r.hold("Job", 3, tasks.Spec{Task: "x", Check: `! grep forbidden output.txt`})
	b := r.browse()
	b.open("/desk")
	b.read("Job 1")
	b.keys("a")
	b.awaitText("#heading", "Job 2")
	b.keys("b")
	b.awaitText("#heading", "Job 1 approved")
	b.keys("rSay Sie.")
	b.keys("\r", kb.ModifierCtrl)
	b.awaitText("#heading", "Job 2")
	r.awaitJob(id+".1", tasks.Held, 2)
	if said := r.job(id + ".1").History[0].Person; said.Feedback != "Say Sie." {
		t.Errorf("the worker was told %+v", said)
	}

	b.read("Job 2")
	b.keys("eA forbidden word. ")
	b.keys("\r", kb.ModifierCtrl)
	b.awaitText("#outcome", "The edit failed: Job 2")
	b.keys("s")
	b.awaitText("#heading", "Job 1")
	b.awaitText("#diff-2", "Changes since attempt 1")
	b.awaitText("#person-1", "Say Sie.")
	b.keys("rShorter.")
	b.keys("\r", kb.ModifierCtrl)
	b.awaitText("#failed-edit", "did not pass")
	b.awaitText("#check-2 pre", "A forbidden word.")
	b.expect(`document.querySelector("#approve")`, "null")
	b.read("Job 2")
	b.keys("e")
	b.eval(`document.activeElement.select()`)
	b.keys("My own words.")
	b.click("#edit button")
	r.awaitJob(id+".2", tasks.Approved, 3)
	if got := r.job(id + ".2").FinalOutput; got != "My own words." {
		t.Errorf("the result is %q", got)
	}
}

func TestTypedTextOutlastsAChangeToTheJob(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	b := r.browse()
	// A hidden tab does not refresh, so its forms are sent before it learns of the change.
	hide := func() { b.eval(`Object.defineProperty(document, "hidden", {value: true})`) }
	for _, page := range []string{"/jobs/", "/desk/"} {
		for form, opener := range map[string]string{"#reject": "#feedback :is(summary, label)", "#edit": "#editing summary"} {
			t.Log(page, form)
			id := r.hold(page+form, 1, tasks.Spec{Task: "x"}) + ".1"
			field := fmt.Sprintf(`document.querySelector("%s textarea")`, form)
			kept := func(want string) {
				t.Helper()
				b.expect(fmt.Sprintf(`[%[1]s.value, %[1]s.checkVisibility()]`, field), want+",true")
			}
			b.open(page + id)
			b.click(opener)
			b.eval(field + ".focus(), " + field + ".select()")
			b.keys("Half a thou")
			r.must(r.client.Reject(t.Context(), id, 1, "Someone else was quicker."))
			r.awaitJob(id, tasks.Held, 2)
			b.awaitText("#stale", "has changed")
			b.press("#stale a")
			b.awaitText("#attempt-2", "scripted draft")
			kept("Half a thou")

			b.read(page + form)
			hide()
			b.eval(field + ".focus(), " + field + ".setSelectionRange(99, 99)")
			b.keys("ght")
			r.must(r.client.Cancel(t.Context(), id))
			b.click(form + " button")
			b.awaitText("#problem", "is cancelled")
			kept("Half a thought")
		}
	}
}

func TestTypedTextWaitsForTheNextDraft(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.enqueueJob(tasks.Spec{Task: "x", RequireApproval: true})
	b := r.browse()
	b.open("/jobs/" + id)
	b.eval(fmt.Sprintf(`sessionStorage.setItem("%s feedback", "Half a thought")`, id))
	b.open("/jobs/" + id)
	b.awaitText("#reject", "takes no feedback now")
	r.work()
	b.awaitText("#approve", "Approve attempt 1")
	b.expect(`[...document.querySelectorAll("textarea")].map(field => field.value)`, "Half a thought,This is scripted draft 1")
	b.click("#reject button")
	b.awaitText("#approve", "Approve attempt 2")
	b.expect(`[...document.querySelectorAll("textarea")].map(field => field.value)`, ",This is scripted draft 2")
}

func TestNothingAtTheDeskRunsScript(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := r.browse()
	b.open("/desk")
	inert := func() {
		t.Helper()
		b.expect(`[window.ran, document.querySelectorAll("main script, [onerror], [style]").length]`, ",0")
	}
	const name = `"><img src=x onerror="window.ran = true">`
	task := tasks.Spec{Name: markup, Task: "[markup] {{v}}", ReviewCriteria: markup, Attachments: r.attach(name), RequireApproval: true}
	row := tasks.Row{{Column: "v", Value: markup}, {Column: markup}}
	id := r.work().enqueue(tasks.Submission{Name: markup, Tasks: []tasks.Spec{task}, Rows: func(yield func(tasks.Row, error) bool) {
		if yield(row, nil) {
			yield(row, nil)
		}
	}})

	// The first job comes by a live update, and the second by a key.
	b.awaitText(".draft", markup)
	inert()
	r.awaitBatch(id, tasks.BatchPaused)
	b.keys("s")
	b.awaitText("#outcome", "Still held")
	b.awaitText("#criteria", markup)
	b.awaitText("#attachments", name)
	testenv.Eventually(t, "the picture shows", func() bool { return b.eval(`document.querySelector("main img").naturalWidth`) == "600" })
	inert()
	b.open("/desk/all")
	b.awaitText(".held-list", markup)
	inert()
	b.open("/jobs/" + id + ".1/attachments/1")
	b.expect(`[window.ran, document.contentType, origin]`, ",image/png,null")
}

func TestAPictureCanBeComparedWithItsDraft(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	r.hold("Job", 1, tasks.Spec{Task: "x", Attachments: r.attach("invoice")})
	b := r.browse()
	b.open("/desk")
	box := func(selector string) string {
		return fmt.Sprintf("document.querySelector(%q).getBoundingClientRect()", selector)
	}
	picture, draft, controls := box("main img"), box(".draft"), box("#verdict")

	b.do(chromedp.EmulateViewport(1200, 800))
	b.expect(picture+".width >= 350", "true")
	b.expect(picture+".left > "+draft+".right", "true")

	b.do(chromedp.EmulateViewport(390, 700))
	b.expect(picture+".bottom < "+draft+".top", "true")
	b.expect(draft+".bottom <= "+controls+".top", "true")
}

func TestTheDeskOnAPhoneWithoutJavaScript(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	id := r.hold(token+token, 3, tasks.Spec{Task: "[markup]"})
	b := r.browse()
	b.allowScripts(false)
	b.do(chromedp.EmulateViewport(340, 600))
	b.open("/desk")
	b.press("#approve button")
	b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
	b.expect(`[...document.querySelectorAll("#verdict :is(.button, #approve button)")].map(e => e.getBoundingClientRect()).
		filter(box => box.top > 500 && box.bottom <= 600 && box.right <= 340 && box.width >= 44 && box.height >= 44).length`, "5")
	b.click("#feedback summary")
	b.do(chromedp.SendKeys(chromedp.CSS("#reject textarea"), "Shorter."))
	b.press("#reject button")
	r.awaitJob(id+".2", tasks.Held, 2)
	b.open("/desk/all")
	b.click(".held-list input")
	b.press("#listed button")
	r.expectStates(id, "approved held approved")
}

// BenchmarkDeskKey times an approval in Chromium, from the key to the frame that has the next draft.
func BenchmarkDeskKey(b *testing.B) {
	for _, jobs := range []int{100, 100_000} {
		b.Run(strconv.Itoa(jobs), func(b *testing.B) {
			r := newRig(b).work()
			specs := repeat(jobs, "Describe this product.")
			for i := range specs {
				specs[i].RequireApproval = true
			}
			id := r.enqueue(tasks.Submission{Tasks: specs, First: 99}) // It pauses with the first 99 held.
			if _, err := r.client.Wait(b.Context(), id, redraft.WaitOptions{}); !errors.Is(err, redraft.ErrNeedsPerson) {
				b.Fatal(err)
			}
			tab := r.browse()
			tab.open("/desk")
			tab.eval(`addEventListener("keydown", (event) => window.pressed = event.timeStamp),
				document.addEventListener("draftchange", () => requestAnimationFrame(() => setTimeout(() => window.took = performance.now() - pressed)))`)
			tab.read("Task 1 ")
			var millis []float64
			for b.Loop() {
				tab.keys("a")
				tab.read(fmt.Sprint("Task ", len(millis)+2, " "))
				took, err := strconv.ParseFloat(tab.eval("took"), 64)
				r.must(err)
				millis = append(millis, took)
			}
			slices.Sort(millis)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(millis[len(millis)/2], "median-ms")
			b.ReportMetric(millis[len(millis)-1], "slowest-ms")
		})
	}
}
