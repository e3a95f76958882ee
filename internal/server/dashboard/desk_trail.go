package dashboard

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// mostStepsBack bounds the length of the desk's addresses.
const mostStepsBack = 30

// A trail is a person's way through a desk. It is all in the address, so the server keeps nothing for it, and
// every tab has its own.
type trail struct {
	// batch is empty at the desk of all batches.
	batch string
	// seen are the ids of the jobs that were shown before, oldest first.
	seen []string
}

func trailOf(r *http.Request) trail {
	return trail{r.PathValue("batch"), strings.Fields(r.URL.Query().Get("seen"))}
}

// Start is the address of the desk's first held job.
func (t trail) Start() string {
	if t.batch == "" {
		return "/desk"
	}
	return batchPath(t.batch) + "/desk"
}

func (t trail) query() url.Values {
	if len(t.seen) == 0 {
		return url.Values{}
	}
	return url.Values{"seen": {strings.Join(t.seen[max(len(t.seen)-mostStepsBack, 0):], " ")}}
}

func (t trail) jobPath(id string) string { return t.Start() + "/" + url.PathEscape(id) }

// at is the address of one job, whatever its state.
func (t trail) at(id string) string { return withQuery(t.jobPath(id), t.query()) }

// next is the address of the first held job after the last one seen.
func (t trail) next() string { return withQuery(t.Start(), t.query()) }

// past is the trail of someone who has left a job behind.
func (t trail) past(id string) trail { return trail{t.batch, append(slices.Clip(t.seen), id)} }

// back returns the last job seen, if any, and the trail that led to it.
func (t trail) back() (string, trail) {
	if len(t.seen) == 0 {
		return "", t
	}
	last := len(t.seen) - 1
	return t.seen[last], trail{t.batch, t.seen[:last]}
}
