package dashboard_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

func (b *browser) chooseFile(name, content string) chromedp.Action[chromedp.Void] {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		b.t.Fatal(err)
	}
	return chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{path})
}

func (b *browser) backToTheForm() {
	b.t.Helper()
	b.eval("history.back()")
	testenv.Eventually(b.t, "the form is back, with its task", func() bool {
		// It fails while one page gives way to the next.
		back, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && !!document.forms.new?.task.value`))
		return err == nil && back
	})
}

func TestAWorkbookBecomesATrialInTheBrowser(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	b := r.browse()
	b.open("/new")
	b.fillIn("task", "Describe ")
	b.submit(b.chooseFile("shop.xlsx", workbookOf(t, "Note\nRead me", kettleTable(25))))
	b.awaitText("#table", `read the sheet "Sheet 1", the first with content; choose another under Sheet`)
	b.submit(chromedp.Focus(chromedp.CSS("[name=sheet]")), chromedp.KeyEvent(kb.ArrowDown))
	b.awaitText("#table", "Kettle 3")

	b.click(`#columns [value="{{Product name}}"]`)
	b.do(chromedp.KeyEvent(" briefly."))
	b.fillIn("review_criteria", "Names ")
	b.click(`#columns [value="{{SKU}}"]`)
	b.awaitText("#first-prompt", "Names K-1")
	b.awaitText("#first-prompt", "Describe Kettle 1 briefly.")
	b.awaitText("#outlook", "Rough cost$")

	b.fillIn("budget", "5")
	b.submit(chromedp.KeyEvent("\r"))
	b.awaitText("#run", "Run all 25 rows")
	if all := r.batches(); len(all) != 0 {
		t.Fatalf("Enter started %d batches", len(all))
	}

	b.followClick("#try")
	id := r.batches()[0].ID
	b.expect("location.pathname", "/batches/"+id)
	r.awaitBatch(id, tasks.BatchPaused)
	if batch := r.batches()[0]; batch.ReasonCode != tasks.ReasonTrial || batch.Total != 25 || batch.Ended() != 10 || batch.Budget != 5 {
		t.Errorf("the batch is %+v", batch)
	}

	for _, button := range []string{"#try", "#run"} {
		b.backToTheForm()
		b.followClick(button)
		b.expect("location.pathname", "/batches/"+id)
	}
}

func TestWhatIsTypedWhileAFileIsReadIsKept(t *testing.T) {
	t.Parallel()
	b := newRig(t).browse()
	b.open("/new")
	// This event comes once the fields have been taken for the request.
	b.eval(`addEventListener("formdata", () => (document.forms.new.task.value = "Describe {{name}}."))`)
	b.submit(b.chooseFile("shop.csv", "name\nKettle\n"))
	b.expect("document.forms.new.task.value", "Describe {{name}}.")
	b.awaitText("#first-prompt", "Describe Kettle.")
}

func TestAnUploadWithoutJavaScript(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := r.browse()
	b.allowScripts(false)
	b.open("/new")
	b.fillIn("task", "Describe {{SKU}}")
	b.do(b.chooseFile("large.csv", strings.Repeat("x", 25<<20)))
	b.followClick("#read")
	b.awaitText("#problem", "The file is over 16 MiB")
	b.do(b.chooseFile("kettles.csv", kettleTable(3)))
	b.followClick("#run")
	b.awaitText("#first-prompt", "Describe K-1")
	b.followClick("#run")
	if all := r.batches(); len(all) != 1 || all[0].Total != 3 {
		t.Errorf("the batches are %+v", all)
	}
}

func TestThePageRefusesALargeFileAndShowsAFileAsText(t *testing.T) {
	t.Parallel()
	b := newRig(t).browse()
	b.do(chromedp.EmulateViewport(340, 700))
	b.open("/new")
	b.fillIn("task", "{{a}}")
	b.do(b.chooseFile("large.csv", strings.Repeat("x", 16<<20+1)))
	b.awaitText("#too-large", "over 16 MiB")
	b.expect(`document.querySelector("[name=file]").value`, "")

	const name = `<img src=x onerror="window.ran = true">`
	b.submit(b.chooseFile(name+".tsv", "a\t"+name+"\n"+markup+"\t"+name+"\n"))
	b.awaitText("#table h2", "<img src=x")
	b.awaitText("#table td", name)
	b.awaitText("#first-prompt", markup)
	b.click("#columns button:last-child")
	b.awaitText("#first-prompt", markup+name)
	b.expect(`[window.ran, document.querySelectorAll("main img").length, document.documentElement.scrollWidth <= innerWidth]`, ",0,true")
}

func TestADecimalCommaTypedKeyByKey(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := r.browse()
	b.open("/new")
	b.fillIn("task", "A haiku")
	b.click("#write summary")
	b.fillIn("budget", "1,000")
	b.followClick("#run")
	b.awaitText("label:has([name=budget])", "could be 1000 or 1")
	b.fillIn("budget", "2,50")
	b.fillIn("temperature", "0,7") // As 7, it would be refused.
	b.followClick("#run")
	batch := r.batches()[0]
	if batch.Budget != 2.5 {
		t.Errorf("the budget is %v, want 2.5", batch.Budget)
	}

	for _, typed := range []string{"3,75", "1,000"} {
		b.open("/batches/" + batch.ID)
		b.click("#open-resume")
		b.fillIn("budget", typed)
		b.submit(chromedp.KeyEvent("\r"))
		if budget := r.batches()[0].Budget; budget != 3.75 {
			t.Errorf("after %s the budget is %v, want 3.75", typed, budget)
		}
	}
	b.awaitText("#problem", "could be 1000 or 1")
	b.expect(`document.querySelector("[name=budget]").value`, "1,000")
}

func TestSubmitBackAndSubmitAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	b := r.browse()
	submit := func(what string, want int) {
		t.Helper()
		if b.followClick("#run"); len(r.batches()) != want {
			t.Fatalf("%s: there are %d batches, want %d", what, len(r.batches()), want)
		}
	}
	for i, scripts := range []bool{true, false} {
		b.allowScripts(scripts)
		b.followClick(`.site [href="/new"]`)
		b.fillIn("task", "A haiku")
		submit("a new form", 2*i+1)
		b.backToTheForm()
		submit("the same form", 2*i+1)
		b.backToTheForm()
		b.fillIn("task", "A sonnet")
		submit("a changed form", 2*i+2)
	}

	b.allowScripts(true)
	b.open("/new")
	b.fillIn("task", "A haiku")
	b.click("#write summary")
	b.fillIn("max_retries", "many")
	submit("a refused form", 4)
	b.fillIn("max_retries", "1")
	submit("the mended form", 5)
	b.backToTheForm()
	submit("the mended form again", 5)
	b.backToTheForm()
	b.awaitText("#outlook:not([aria-busy]) #started", "already started")
	b.followClick(`#started [href*=copy]`)
	submit("a copy", 6)

	b.backToTheForm()
	b.awaitText("#outlook:not([aria-busy]) #started", "already started")
	b.allowScripts(false)
	b.followClick(`#started [href*=copy]`)
	b.expect(`location.search`, "?form="+b.eval("document.forms.new.nonce.value"))
}

func TestARefusedOptionIsUnfolded(t *testing.T) {
	t.Parallel()
	b := newRig(t).browse()
	b.open("/new")
	b.fillIn("task", "A haiku")
	b.click("#write summary")
	b.fillIn("max_retries", "-1")
	b.click("#write summary")
	b.followClick("#run")
	b.awaitText("label:has([name=max_retries]:focus) .refusal", "20")
	b.expect(`[document.activeElement.value, document.activeElement.ariaInvalid, document.forms.new.task.value]`, "-1,true,A haiku")
}

// uploadScene fills in a form for the screenshots, and returns its address.
func (b *browser) uploadScene() string {
	b.t.Helper()
	sheet := "SKU,Product name,Material,Weight,Notes from the supplier\n" +
		strings.Repeat("K-1,Trail kettle,Titanium,140 g,Holds 0.9 litres and has a handle that folds flat\nM-2,Camp mug,Steel,95 g,Double wall\n", 120)
	b.open("/new")
	b.fillIn("task", "Describe the {{Product name}} for our shop in two sentences. It is made of {{Material}} and weighs {{Weight}}.")
	b.fillIn("review_criteria", "Only facts from the task.")
	b.submit(b.chooseFile("Spring catalogue.xlsx", workbookOf(b.t, sheet, kettleTable(1))))
	b.awaitText("#table", "240 rows")
	return "/new?form=" + b.eval("document.forms.new.nonce.value")
}
