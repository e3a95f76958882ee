package dashboard

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/textutil"
)

func (d dashboard) approve(r *http.Request, id string) error {
	return d.onSeenDraft(r, id, func(attempt int, digest string) error {
		return d.client.Judge(r.Context(), id, redraft.JudgeOptions{Approved: true, Attempt: attempt, Digest: digest})
	})
}

func (d dashboard) reject(r *http.Request, id string) error {
	return d.onSeenDraft(r, id, func(attempt int, digest string) error {
		return d.client.Judge(r.Context(), id, redraft.JudgeOptions{Feedback: typed(r.Form, "feedback"), Attempt: attempt, Digest: digest})
	})
}

func (d dashboard) edit(r *http.Request, id string) error {
	return d.onSeenDraft(r, id, func(attempt int, digest string) error {
		return d.client.Edit(r.Context(), id, redraft.EditOptions{Text: textutil.Unescape(typed(r.Form, "text")), Attempt: attempt, Digest: digest})
	})
}

// onSeenDraft gives a verdict the draft that the form names. It refuses a form that names none, which the client
// would apply to whichever is held.
func (d dashboard) onSeenDraft(r *http.Request, id string, verdict func(attempt int, digest string) error) error {
	attempt, err := wholeNumber(r.Form, "attempt")
	digest := r.Form.Get("digest")
	switch {
	case err != nil:
		return err
	case attempt == 0 && digest == "":
		return fault.Invalidf("a verdict must name the attempt that it is for; read the draft and try again")
	}
	refusal := verdict(attempt, digest)
	if errors.Is(refusal, redraft.ErrConflict) { // The client's own words for a newer draft lead to a terminal.
		return cmp.Or(d.refuseOtherDraft(r, id, attempt, digest), refusal)
	}
	return refusal
}

// refuseOtherDraft returns an error if the job's newest draft is not the one named.
func (d dashboard) refuseOtherDraft(r *http.Request, id string, attempt int, digest string) error {
	job, err := d.client.Job(r.Context(), id)
	if err == nil && (attempt != 0 && attempt != job.Attempts || !strings.HasPrefix(newest(job).Digest, digest)) {
		return fault.Conflictf("nothing was done, because the job now has another text than the one that you saw; read it below")
	}
	return err
}

// sendBack refuses empty feedback, which the client would take for a plain retry.
func (d dashboard) sendBack(r *http.Request, id string) error {
	feedback := typed(r.Form, "feedback")
	if strings.TrimSpace(feedback) == "" {
		return fault.Invalidf("a job that is sent back needs feedback, which tells the worker what to change")
	}
	return d.onSeenDraft(r, id, func(attempt int, digest string) error {
		if err := d.refuseOtherDraft(r, id, attempt, digest); err != nil {
			return err
		}
		return d.client.Retry(r.Context(), id, redraft.RetryOptions{Feedback: feedback})
	})
}
