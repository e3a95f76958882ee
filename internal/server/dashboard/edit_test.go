package dashboard_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestAnEditShowsHiddenCharactersAndKeepsThem(t *testing.T) {
	t.Parallel()
	const draft = "Pay \u202E01\u202C now,\rand write ‹U+0041› for A."
	r := newRig(t, answering(t, func(scripted.Call) *scripted.Reply { return &scripted.Reply{Text: draft} })).work()
	id := r.hold("Job", 1, tasks.Spec{Task: "x", Review: new(false)}) + ".1"
	b := r.browse()
	b.open("/desk")
	b.read("Job 1")
	b.keys("eDo: ")
	b.expect(`document.activeElement.value`, "Do: Pay ‹U+202E›01‹U+202C› now,‹U+000D›and write ‹U+2039›U+0041› for A.")
	b.awaitText("#edit", "stands for a hidden character")
	b.keys("\r", kb.ModifierCtrl)
	r.awaitJob(id, tasks.Approved, 2)
	if got := r.job(id).FinalOutput; got != "Do: "+draft {
		t.Errorf("the result is %q", got)
	}
}

func TestTypedDataIsIndentedForEditing(t *testing.T) {
	t.Parallel()
	r := newRig(t, answering(t, func(scripted.Call) *scripted.Reply { return &scripted.Reply{Text: `{"total": 1.50, "note": "a"}`} })).work()
	for file, want := range map[string]string{"": "{\n  \"total\": 1.50,\n  \"note\": \"a\"\n}", "data.json": `{"total": 1.50, "note": "a"}`} {
		id := r.hold("Job"+file, 1, tasks.Spec{Task: "x", Review: new(false), OutputFile: file, OutputSchema: []byte(`{"type": "object"}`)})
		if got := r.get("/jobs/" + id + ".1").find(`name="text"[^>]*>\n([^<]*)`)[0]; strings.TrimSpace(got) != want {
			t.Errorf("with the output file %q, the text to edit is %q", file, got)
		}
	}
}

func TestTheDeskStaysOnAnEditThatFailsItsSchema(t *testing.T) {
	t.Parallel()
	r := newRig(t, answering(t, func(scripted.Call) *scripted.Reply { return &scripted.Reply{Text: `{"total": 1}`} })).work()
	id := r.hold("Job", 2, tasks.Spec{Task: "x", Review: new(false), OutputSchema: []byte(`{"type": "object", "required": ["total"]}`)})
	for _, address := range []string{"/desk", "/jobs/" + id + ".1"} {
		r.fill(r.get(address), "edit", url.Values{"text": {`{"sum": 2}`}}).says("Job 1 held", "was not approved", "Not usable", `{ "sum": 2 }`)
	}
}
