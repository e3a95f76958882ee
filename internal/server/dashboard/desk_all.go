package dashboard

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

// These bound the page that lists held drafts.
const (
	mostListed      = 200
	mostListedBytes = 2 << 10
)

var heldListTemplate = parsePage("desk_all")

type heldList struct {
	trail
	Drafts []listedDraft
	// Held counts all held jobs, listed or not.
	Held int
	// Ticked is false after a refusal. The list is then a new one, which a second press must not approve.
	Ticked bool
}

type listedDraft struct {
	Name, Address string
	Number        int
	// Seen is the job's id and its draft's digest, as the form sends them.
	Seen string
	// Start is the part of the draft that is shown, and Left the number of bytes after it.
	Start string
	Left  int
}

// heldList shows drafts to approve at once. It is not live, so the form names only what the person was shown.
func (d dashboard) heldList(r *http.Request) (page, error) {
	body := heldList{trail: trail{batch: r.PathValue("batch")}, Ticked: r.Method != http.MethodPost}
	batches, err := d.deskBatches(r.Context(), body.batch)
	if err != nil {
		return page{}, err
	}
	for _, batch := range batches {
		body.Held += batch.Counts[tasks.Held]
	}
	for job, err := range d.heldJobs(r.Context(), batches, 0) {
		if err != nil {
			return page{}, err
		}
		if job.Attempts == 0 || failedEdit(job) { // A job whose record is damaged shows no attempt.
			continue
		}
		draft := newest(job)
		start := strings.Clone(clip(draft.Draft, mostListedBytes)) // It keeps no long draft in memory.
		body.Drafts = append(body.Drafts, listedDraft{
			Name: oneLine(job.Name, 80), Address: body.at(job.ID), Number: present.JobNumber(job.ID), Seen: job.ID + " " + draft.Digest,
			Start: start, Left: len(draft.Draft) - len(start),
		})
		if len(body.Drafts) == mostListed {
			break
		}
	}
	return page{template: heldListTemplate, Title: "Approve all", Body: body}, nil
}

// approveListed approves each draft that the form names, and says how many had changed meanwhile.
func (d dashboard) approveListed(r *http.Request) (string, error) {
	listed, byBatch := r.PostForm["draft"], map[string][]tasks.Draft{}
	if len(listed) == 0 {
		return "", fault.Invalidf("no draft was chosen; tick those to approve")
	}
	for _, seen := range listed {
		id, digest, _ := strings.Cut(seen, " ")
		byBatch[present.BatchOf(id)] = append(byBatch[present.BatchOf(id)], tasks.Draft{Job: id, Digest: digest})
	}
	approved := 0
	for batch, drafts := range byBatch {
		approvals, err := d.client.ApproveAll(r.Context(), batch, drafts)
		if approved += approvals.Approved; err != nil {
			return "", fmt.Errorf("approved %s of %s: %w", number(approved), count(len(listed), "draft"), err)
		}
	}
	if approved < len(listed) {
		return "", fault.Conflictf("approved %s of %s; the rest had changed since they were listed", number(approved), count(len(listed), "draft"))
	}
	return trailOf(r).Start(), nil
}
