package dashboard_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/redraft/redraft/tasks"
)

// countSent counts in window.sent the forms that the page's script sends, and defines keyA to press that key.
func (b *browser) countSent() {
	b.t.Helper()
	b.eval(`window.sent = 0, (send => window.fetch = (to, how) => (sent += how.method === "POST", send(to, how)))(fetch),
		window.keyA = (more) => document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "a", code: "KeyA", bubbles: true, ...more}))`)
}

func TestStrayKeysApproveNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	id := r.hold("Job", 3, tasks.Spec{Task: "x"})
	b := r.browse()
	b.open("/desk")
	b.read("Job 1")
	b.countSent()
	for _, modifier := range []kb.Modifier{kb.ModifierCtrl, kb.ModifierAlt, kb.ModifierMeta, kb.ModifierShift} {
		b.keys("a", modifier)
	}
	b.read("Job 1")
	b.eval(`keyA({repeat: true})`)
	b.eval(`keyA({key: "M", shiftKey: true}), keyA()`) // Feedback that is begun with no form open.
	b.keys("ra sad abba")
	b.expect(`document.activeElement.value`, "a sad abba")
	b.read("Job 1")
	b.eval(`document.activeElement.blur(), keyA()`) // The form is still open.
	b.keys(kb.Escape)
	b.click("#use-keys")
	b.keys("a")
	b.expect("sent", "0")
	b.click("#use-keys")

	// One more press comes while the approval is on its way. A key and a tap come when the next draft has had one frame.
	b.eval(`document.addEventListener("draftchange", () => requestAnimationFrame(() => {
		keyA(), document.querySelector("#approve button").click(), window.pressed = true
	}), {once: true}), keyA({key: "ф"}), keyA()`)
	b.read("Job 2")
	b.expect("[sent, pressed]", "1,true")
	r.expectStates(id, "approved held held")

	// A remote desktop sends a held key as separate presses. These are 30 ms apart by their time stamps, however slow the machine.
	b.eval(`document.addEventListener("draftchange", () => requestAnimationFrame(() => {
		for (let n = 0, start = performance.now(); n < 30; n++) document.body.dispatchEvent(
			Object.defineProperty(new KeyboardEvent("keydown", {key: "a", bubbles: true}), "timeStamp", {value: start + 30 * n}))
	}), {once: true}), keyA()`)
	b.awaitText("#too-quick", "not approved")
	b.expect("sent", "2")
}

func TestAnEditIsNeitherPassedOverNorSentUnseen(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	b := r.browse()
	for _, page := range []string{"/jobs/", "/desk/"} {
		id := r.hold(page, 1, tasks.Spec{Task: "x"}) + ".1"
		b.open(page + id)
		b.read(page)
		b.click("#editing summary")
		b.fillIn("text", "My own words.")
		b.click("#editing summary")
		b.click("#approve button")
		b.awaitText("#unsent", "You have changed the text")
		b.expect(`document.activeElement.value`, "My own words.")
		r.expectStates(id, "held")

		b.press("#discard")
		b.read(page)
		b.click("#approve button")
		r.awaitJob(id, tasks.Approved, 1)
	}

	// The second half of a double Ctrl+Enter meets a job on which an edit was begun earlier.
	id := r.hold("Job", 2, tasks.Spec{Task: "x"})
	b.eval(fmt.Sprintf(`sessionStorage.setItem("%s.2 edit", "Half a tex")`, id))
	b.open("/desk")
	b.read("Job 1")
	b.countSent()
	b.eval(`document.addEventListener("draftchange", () => requestAnimationFrame(() => keyA({key: "Enter", ctrlKey: true})), {once: true})`)
	b.keys("eMine. ")
	b.keys("\r", kb.ModifierCtrl)
	b.read("Job 2")
	b.expect("[sent, document.activeElement.value]", "1,Half a tex")
}

func TestTypedTextOutlastsAFailedRequest(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	b := r.browse()
	id := r.hold("Job", 1, tasks.Spec{Task: "x"}) + ".1"
	storeFails := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithCancel(request.Context())
		cancel()
		r.handler.ServeHTTP(w, request.WithContext(ctx))
	})
	for failure, handler := range map[string]http.Handler{"a proxy's error": badGateway, "the store's error": storeFails} {
		for _, page := range []string{"/jobs/", "/desk/"} {
			t.Log(failure, page)
			b.open(page + id)
			b.eval(`Object.defineProperty(document, "hidden", {value: true}), document.querySelector("#feedback").open = true`)
			b.fillIn("feedback", failure+page)
			b.standIn.Store(&handler)
			b.click("#reject button")
			b.awaitText("#offline", "does not answer")
			b.standIn.Store(nil)
			b.open(page + id)
			b.expect(`document.querySelector("#reject textarea").value`, failure+page)
		}
	}
}

func TestTheDeskActsOnlyOnTheDraftShown(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	id := r.hold("A", 1, tasks.Spec{Task: "x"}) + ".1"
	page := r.get("/desk")
	r.must(r.client.Reject(t.Context(), id, 1, "Someone else was quicker."))
	r.awaitJob(id, tasks.Held, 2)
	for _, form := range []string{"approve", "reject", "edit"} {
		// The number alone does not refuse it: after lost writes, another draft can have the same one.
		address := strings.Replace(page.target(form), "attempt=1", "attempt=2", 1)
		r.post(address, url.Values{"feedback": {"My remark."}, "text": {"My text."}}, http.StatusConflict).
			says("another text than the one that you saw", "scripted draft 2", "Changes since attempt 1", "My remark.", "My text.")
	}
	r.post("/desk/"+id+"/edit", url.Values{"text": {"My text."}}, http.StatusBadRequest)
	r.awaitJob(id, tasks.Held, 2)
}
