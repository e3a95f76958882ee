package dashboard_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

func TestALabelIsTextAndLeadsToItsBatches(t *testing.T) {
	onBothStores(t, func(t *testing.T, r *rig) {
		const markup = `"><img src=x>&after=#`
		var ours string
		for range 21 { // One more than a page.
			r.enqueue(tasks.Submission{Tasks: repeat(1, "Write")})
			ours = r.enqueue(tasks.Submission{Tasks: repeat(1, "Write"), Labels: tasks.Labels{"team": markup}, Priority: tasks.PriorityHigh})
		}
		page := r.get("/batches/"+ours).says("team="+markup, "high priority")
		testenv.Same(t, len(page.find(`(<img src=x)`)), 0)

		first := r.get(page.find(`href="(/\?label=[^"]*)"`)[0]).says("Only the batches with these labels")
		older := r.get(first.find(`id="older" href="([^"]*)"`)[0])
		testenv.Same(t, len(older.find(`<li id="batch-([^"]*)"`)), 1)
		r.send(http.MethodGet, "/?label=team", nil, http.StatusBadRequest).says("write KEY=VALUE")
	})
}

func TestTheFormTakesALabelOnEachLine(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	form := url.Values{"task": {"Write"}, "nonce": r.get("/new").find(`name="nonce" value="([^"]*)"`), "labels": {"shop"}}
	r.post("/new", form, http.StatusBadRequest).says("write KEY=VALUE")
	form.Set("labels", "team = shop\r\n\r\nnote=a, b\r\n")
	r.post("/new", form, http.StatusSeeOther)
	testenv.Same(t, r.batches()[0].Labels, tasks.Labels{"team": "shop", "note": "a, b"})
}
