package dashboard

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

func batchPath(id string) string { return "/batches/" + url.PathEscape(id) }

func jobPath(id string) string { return "/jobs/" + url.PathEscape(id) }

func withQuery(path string, query url.Values) string {
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// unreviewed is no state of a job, but a batch's page filters by it as if it were.
const unreviewed tasks.State = "unreviewed"

// A selection is the part of a batch that its page shows. Links to the batch's jobs carry it along, so
// that a person returns to the place they left.
type selection struct {
	batch string
	// State and From choose the jobs in the table. Zero values mean all, from the start.
	State tasks.State
	From  int
	// Row and Step choose the part of a pipeline that is drawn. If both are zero, the graph chooses.
	Row, Step int
}

// selectionOf reads the selection in a request's address. That of a form is in the address of the page that sent it.
func selectionOf(batch string, r *http.Request) (selection, error) {
	query := r.URL.Query()
	if sender, err := url.Parse(r.Referer()); err == nil && r.Method == http.MethodPost {
		query = sender.Query()
	}
	from, badFrom := wholeNumber(query, "from")
	row, badRow := wholeNumber(query, "row")
	step, badStep := wholeNumber(query, "step")
	return selection{batch, tasks.State(query.Get("state")), from, row, step}, errors.Join(badFrom, badRow, badStep)
}

// keepSelection adds a form's selection to the path that it leads to.
func keepSelection(path string, r *http.Request) string {
	at, _ := selectionOf("", r) // What cannot be read is left out.
	return at.on(path)
}

// Fields are the selection's parts of an address or a form, other than those named.
func (p selection) Fields(except ...string) url.Values {
	fields := url.Values{}
	if p.State != "" {
		fields.Set("state", string(p.State))
	}
	for name, n := range map[string]int{"from": p.From, "row": p.Row, "step": p.Step} {
		if n > 1 || n == 1 && name == "row" {
			fields.Set(name, strconv.Itoa(n))
		}
	}
	for _, name := range except {
		fields.Del(name)
	}
	return fields
}

func (p selection) on(path string) string { return withQuery(path, p.Fields()) }

func (p selection) address() string { return p.on(batchPath(p.batch)) }

func (p selection) filter() redraft.Filter {
	if p.State == unreviewed {
		return redraft.Filter{Unreviewed: true, After: p.From - 1}
	}
	return redraft.Filter{State: p.State, After: p.From - 1}
}

// Job is the address of one of the batch's jobs.
func (p selection) Job(id string) string { return p.on(jobPath(id)) }

// Back is the address that leads from a job to its line in the table, or to the table if the job is no longer in it.
func (p selection) Back(job tasks.Job) string {
	n, first := present.JobNumber(job.ID), max(p.From, 1)
	listed := p.State == job.State || p.State == unreviewed && job.Unreviewed || p.State == "" && n < first+jobsPerPage
	switch {
	case listed && n > first:
		return p.address() + "#job-" + strconv.Itoa(n)
	case p.State != "" || first > 1:
		return p.address() + "#jobs"
	}
	return p.address()
}

// Jobs is the address of other jobs, with the graph left as it is.
func (p selection) Jobs(state tasks.State, from int) string {
	p.State, p.From = state, from
	return p.address() + "#jobs"
}

// steps is the address of other steps, with the table left as it is.
func (p selection) steps(row, step int) string {
	p.Row, p.Step = row, step
	return p.address() + "#pipeline"
}
