package dashboard_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

// linked returns what a link leads to, fetched with the browser's cookie.
func (b *browser) linked(selector string) string {
	b.t.Helper()
	expression := fmt.Sprintf("fetch(document.querySelector(%q).href).then(r => r.text())", selector)
	body, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
	testenv.Must(b.t, err)
	return body
}

func TestATrialIsReadAndGoneOnWithAndDownloaded(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	b := r.browse()
	id := r.enqueue(tasks.Submission{
		Tasks: []tasks.Spec{{Task: "Describe {{sku}} {{note}}", MaxRetries: new(0)}}, Rows: products(30, map[int]string{3: "[reject]"}),
		First: 10, Budget: 0.3,
	})
	b.open("/batches/" + id)
	b.awaitText("#trial", "9 of 10 jobs tried")
	b.awaitText("#trial", "≈ $0.33")
	b.awaitText("#over-budget", "the budget of $0.30")
	b.awaitText("#job-7", "K-7")
	b.awaitText("#job-7", r.job(id+".7").FinalOutput)
	b.awaitText("#job-3", "Scripted feedback.")
	b.expectCount("#job-table tbody tr", 10)

	b.click("#open-resume")
	b.do(chromedp.SendKeys(chromedp.CSS("#go-on [name=budget]"), "2"))
	b.press("#go-on .primary")
	b.awaitText("h1", "finished")
	b.awaitText("#loss", "$0.0400")
	if csv := b.linked("#download-csv"); !strings.Contains(csv, "K-30,,"+r.job(id+".30").FinalOutput+",approved") {
		t.Errorf("the CSV is:\n%s", csv)
	}
	if workbook := b.linked("#download-table"); !strings.Contains(workbook, "xl/workbook.xml") {
		t.Errorf("the workbook begins %.100q", workbook)
	}
}

func TestSavingABudgetDoesNotEndATrial(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.enqueue(tasks.Submission{Tasks: repeat(3, "x"), First: 1})
	during := r.get("/batches/" + id)
	r.work().awaitBatch(id, tasks.BatchPaused)
	r.post(during.target("resume"), url.Values{"budget": {"5"}}, http.StatusConflict).says("The trial has ended meanwhile")
	if batch := r.batches()[0]; batch.ReasonCode != tasks.ReasonTrial {
		t.Errorf("the batch is %+v", batch)
	}
}

func TestTheTableShowsTypedDataAsFieldsAndCutsLongResults(t *testing.T) {
	t.Parallel()
	r := newRig(t, answering(t, func(call scripted.Call) *scripted.Reply {
		if call.Model == "drafter" && strings.Contains(call.Prompt, "[typed]") {
			return &scripted.Reply{Text: `{"topic": "refund", "urgency": 3}`}
		}
		return nil
	})).work()
	id := r.enqueue(tasks.Submission{Tasks: []tasks.Spec{{Task: "[typed]", OutputSchema: json.RawMessage(`{"type": "object"}`)}, {Task: "[huge]", Review: new(false)}}})
	r.awaitBatch(id, tasks.BatchFinished)
	if page := r.get("/batches/"+id).says("topic refund urgency 3", "… Read all of it"); page.Body.Len() > 20<<10 {
		t.Errorf("the page has %d bytes", page.Body.Len())
	}
}

func TestUnreviewedResultsAreFilteredAndReviewedAfterAll(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	b := r.browse()
	id := r.enqueue(tasks.Submission{Tasks: append(repeat(45, "x"), tasks.Spec{Task: "x", Review: new(false)}), SpotCheck: 0.2})
	r.awaitBatch(id, tasks.BatchFinished)
	left := r.batches()[0].Report.SpotCheck.Unreviewed
	b.open("/batches/" + id)
	b.awaitText("#spot-check", "at most 9 of the results")
	b.awaitText("#saving", "below the reviewer alone")
	b.press("#show-unreviewed")
	b.expectCount("#job-table tbody tr", left)
	b.expectCount("#job-table .dot.unreviewed", left)

	b.click("#open-review")
	b.press("#review .primary")
	b.awaitText("#progress", "45 approved")
	b.awaitText("#no-jobs", "No unreviewed jobs")
}

func TestABadKeyAsksForARestart(t *testing.T) {
	t.Parallel()
	var first redraft.Config
	r := newRig(t, answering(t, func(call scripted.Call) *scripted.Reply {
		if call.Header.Get("Authorization") != "Bearer the-new-made-up-key" {
			return &scripted.Reply{Status: http.StatusUnauthorized, Text: "Incorrect API key provided"}
		}
		return nil
	}), func(config *redraft.Config) { first = *config }).work()
	b := r.browse()
	id := r.enqueue(tasks.Submission{Tasks: repeat(2, "x")})
	r.awaitBatch(id, tasks.BatchPaused)
	for _, address := range []string{"/", "/jobs/" + id + ".1", "/batches/" + id} {
		b.open(address)
		b.awaitText("main", "A new key needs a restart")
	}
	b.expectCount("#open-resume, #resume", 0)

	// As the page promises, a process with the new key is all that it takes.
	newRig(t, func(config *redraft.Config) {
		*config = first
		config.APIKey = "the-new-made-up-key"
	}).work()
	b.awaitText("#progress", "2 approved")
}

func TestACancelledBatchSaysSoAndOffersOnlyWhatWorks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := r.browse()
	id := r.enqueue(tasks.Submission{Tasks: repeat(3, "x")})
	b.open("/batches/" + id)
	b.click("#open-cancel")
	b.press("#cancel .danger")
	b.awaitText("h1 .pill", "cancelled")
	b.open("/")
	b.awaitText("#batches .pill", "cancelled")

	b.open("/jobs/" + id + ".2")
	b.expect(`[...document.querySelectorAll("main button")].filter(e => e.checkVisibility()).map(e => e.textContent)`, "")
	b.press("#batch-cancelled a")
	r.work()
	b.click("#open-retry")
	b.press("#retry .primary")
	b.awaitText("h1 .pill", "finished")
	b.awaitText("#progress", "3 approved")
}

func TestTheGraphLeadsToStepsThatNeedAPerson(t *testing.T) {
	t.Parallel()
	r := newRig(t, answering(t, func(call scripted.Call) *scripted.Reply {
		if strings.Contains(call.Prompt, "[fail]") {
			return &scripted.Reply{Status: http.StatusRequestEntityTooLarge, Text: "Too long."}
		}
		return nil
	})).work()
	b := r.browse()
	id := r.enqueue(tasks.Submission{
		Steps: []tasks.Spec{{Task: "{{sku}} {{note}}", MaxRetries: new(0), Critical: true}, {Task: "x", RequireApproval: true}},
		Rows:  products(20, map[int]string{4: "[reject]", 7: "[fail]"}),
	})
	r.awaitBatch(id, tasks.BatchPaused)
	b.open("/batches/" + id)
	b.awaitText("#pipeline h2", "row 7 of 20")
	b.expectCount("#step-13.failed", 1)
	b.awaitText("#lead-held", "row 1, row 2, row 3, row 5, row 6 and further on")
	b.press("#lead-rejected a:not(.dot)")
	b.expectCount("#step-7.rejected", 1)
	b.press("#lead-held a:not(.dot)")
	b.expectCount("#step-2.held", 1)

	b.open("/jobs/" + id + ".14") // A retry would only skip it again.
	b.awaitText("#state", "skipped")
	b.expectCount("#open-retry", 0)
}

func TestTheFilterAndPlaceAreKept(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	b := r.browse()
	id := r.enqueue(tasks.Submission{Steps: []tasks.Spec{{Task: "{{sku}}", RequireApproval: true, Review: new(false)}}, Rows: products(55, nil)})
	r.awaitBatch(id, tasks.BatchPaused)
	expectPlace := func(row, firstJob int) {
		t.Helper()
		b.awaitText("#pipeline h2", fmt.Sprintf("row %d of", row))
		b.expect(`[document.querySelector(".filters [aria-current]").id, document.querySelector("#job-table tbody tr").id]`, fmt.Sprint("only-held,job-", firstJob))
	}
	b.open("/batches/" + id)
	b.press("#only-held")
	b.press("#next")
	b.eval(`document.querySelector("#pipeline-pager [name=row]").value = 9`)
	b.press("#pipeline-pager button")
	expectPlace(9, 51)

	b.press("#job-53 a")
	b.press("#approve button")
	r.awaitJob(id+".53", tasks.Approved, 1)
	b.press("#back")
	expectPlace(9, 51)
	b.expectCount("#job-53", 0)

	b.do(chromedp.SendKeys(chromedp.CSS("#job-pager [name=from]"), "20"))
	b.press("#job-pager button")
	expectPlace(9, 20)
	b.press("#step-9")
	b.press("#back")
	expectPlace(9, 20)
}

func TestThePastedLinkSignsIn(t *testing.T) {
	t.Parallel()
	b := newRig(t).browse()
	link := b.site + "/sign-in?token="
	for pasted, want := range map[string]string{
		link + token: "New", "  " + link + token + " ": "New", "Dashboard: <" + link + token + ">": "New", " " + token + " ": "New",
		link + "another": "Sign in", link: "Sign in",
	} {
		b.open("/sign-in?next=/new")
		b.do(chromedp.SendKeys(chromedp.CSS("#token"), pasted))
		b.press("button")
		b.awaitText("h1", want)
	}
}
