package dashboard

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/internal/server/remote"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

// maxFormBytes is the most text that a valid form can hold, with every line end sent as CR LF. More is
// refused before it is escaped for JSON or a page, which can make it six times as long.
const maxFormBytes = 2 * spec.MaxTaskBytes

// An action carries out a form, and returns the address to go to next.
type action func(*http.Request) (next string, err error)

// act redirects after an action, so that a reload does not repeat it. If the action is refused, it
// shows the form's page again, with the reason and with what was typed.
func act(do action, again pageLoader) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := readForm(r); err != nil {
			showError(w, err)
			return
		}
		next, refusal := do(r)
		if refusal == nil {
			http.Redirect(w, r, next, http.StatusSeeOther)
			return
		}
		p, err := again(r)
		if err != nil {
			showError(w, refusal)
			return
		}
		p.Problem = refusal.Error()
		p.write(w, remote.Status(refusal))
	}
}

// readForm is [http.Request.ParseForm] under the API's limits on a body.
func readForm(r *http.Request) error {
	body, err := remote.ReadBody(r)
	if err != nil {
		return err
	}
	if r.PostForm, err = url.ParseQuery(string(body)); err == nil {
		err = r.ParseForm() // It adds the fields of the address.
	}
	if err != nil {
		return fault.Invalidf("the form could not be read: %w", err)
	}
	size := 0
	for name := range r.PostForm {
		size += len(r.PostForm.Get(name))
	}
	if size > maxFormBytes {
		return fault.Invalidf("the form holds %d MiB of text, and a task or feedback may have %s; go back and shorten it", size>>20, spec.SizeLimit)
	}
	return nil
}

// A change is made to the batch or job that an id names.
type change func(r *http.Request, id string) error

// onBatch and onJob refuse an id of the wrong kind for the route, since the client's methods take either.
func onBatch(apply change) action {
	return func(r *http.Request) (string, error) {
		id := r.PathValue("batch")
		if present.IsJob(id) {
			return "", fault.NotFoundf("%.60q is not a batch's id", id)
		}
		return keepSelection(batchPath(id), r), apply(r, id)
	}
}

func onJob(apply change) action {
	return func(r *http.Request) (string, error) {
		id := r.PathValue("job")
		if !present.IsJob(id) {
			return "", fault.NotFoundf("%.60q is not a job's id", id)
		}
		return keepSelection(jobPath(id), r), apply(r, id)
	}
}

func (d dashboard) cancel(r *http.Request, id string) error {
	return d.client.Cancel(r.Context(), id)
}

func (d dashboard) retry(r *http.Request, id string) error {
	return d.client.Retry(r.Context(), id, redraft.RetryOptions{Rejected: r.Form.Has("rejected"), Unreviewed: r.Form.Has("unreviewed")})
}

// resume refuses a form that was made during a trial which has since ended, since it would start the rest unasked.
func (d dashboard) resume(r *http.Request, id string) error {
	budget, err := budgetOf(r.Form)
	if err != nil {
		return err
	}
	batch, err := d.client.Batch(r.Context(), id)
	if err != nil {
		return err
	}
	if batch.ReasonCode == tasks.ReasonTrial && r.Form.Has("keep-trial") {
		return fault.Conflictf("the trial has ended meanwhile, so nothing was changed; read its results, and set the budget as you go on")
	}
	return d.client.Resume(r.Context(), id, redraft.ResumeOptions{Budget: budget})
}

// budgetOf is zero for an empty field. It refuses a typed zero, which the client would take for no limit.
func budgetOf(form url.Values) (float64, error) {
	text := strings.TrimSpace(form.Get("budget"))
	if text == "" {
		return 0, nil
	}
	usd, err := taskfile.ParseBudget(text)
	if err != nil {
		return 0, fault.Invalidf("give the budget as a number of dollars, such as 2.50 (%w)", err)
	}
	return usd, nil
}

// typed returns a field with plain line ends, which browsers send as CR LF.
func typed(form url.Values, name string) string {
	return strings.ReplaceAll(form.Get(name), "\r\n", "\n")
}
