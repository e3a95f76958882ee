package loop

import (
	"slices"
	"time"

	"github.com/redraft/redraft/tasks"
)

// Judge takes a person's verdict on a held job. A rejection grants one more attempt, for which the
// job waits its turn in the batch's window.
func (j *Job) Judge(verdict Verdict) {
	j.Newest().Person = &verdict
	if verdict.Approved {
		j.proceed()
		return
	}
	j.Granted++
	j.settle(tasks.Waiting)
}

// Edit takes a person's own text for a held or rejected job, as a new attempt that they approve. If it
// needs a check, the job waits its turn in the batch's window.
//
// The first release knows no edits, so the record leaves it nothing to ask a model: the attempt has an
// approving Verdict that no reviewer gave, and the job has no attempts left.
func (j *Job) Edit(edit Attempt, now time.Time) {
	edit.Call = Call{Model: tasks.Person, Started: now, Finished: now}
	edit.Verdict, edit.Person = &Verdict{Approved: true}, &Verdict{Approved: true}
	j.History = append(j.History, edit)
	j.Granted = len(j.History) - j.Rules.Attempts
	if j.Rules.Check && edit.Flaw == "" {
		j.settle(tasks.Waiting)
		return
	}
	j.proceed()
}

// Redo sends an ended job back to the worker with a person's feedback, and grants it one more attempt.
func (j *Job) Redo(feedback Text) {
	switch last := j.Newest(); {
	case last != nil && !last.sentBack():
		last.Person = &Verdict{Feedback: feedback}
	case len(j.History) > 0:
		last = &j.History[len(j.History)-1]
		last.LaterFeedback = append(last.LaterFeedback, feedback)
	default:
		j.Inherited = append(j.Inherited, feedback)
	}
	j.Granted++
	j.RequireReview()
	j.settle(tasks.Waiting)
	j.Error, j.Retried = "", len(j.History)
}

// Instructions returns all the feedback with which a person sent the job back, oldest first. It holds
// for every later draft and review.
func (j *Job) Instructions() []Text {
	feedback := slices.Clone(j.Inherited)
	for _, attempt := range j.History {
		if attempt.sentBack() {
			feedback = append(feedback, attempt.Person.Feedback)
		}
		feedback = append(feedback, attempt.LaterFeedback...)
	}
	return feedback
}

// SentBackSinceWhole reports whether a person has sent back [Job.LastWhole], or a flawed attempt after it.
func (j *Job) SentBackSinceWhole() bool {
	for _, attempt := range slices.Backward(j.Current()) {
		if attempt.sentBack() || attempt.Flaw == "" {
			return attempt.sentBack()
		}
	}
	return false
}

// Drafts returns the current attempts that a model wrote.
func (j *Job) Drafts() []Attempt {
	return slices.DeleteFunc(slices.Clone(j.Current()), Attempt.IsEdit)
}

// IsEdit reports whether a person wrote the attempt. Its call has no stage, unlike that of a model named "person".
func (a Attempt) IsEdit() bool { return a.Call.Model == tasks.Person && a.Call.Stage == "" }

// FailedEdit reports whether the attempt is an edit that its schema or check turned down.
func (a Attempt) FailedEdit() bool { return a.approvedEdit() && a.fellShort() }

// approvedEdit is false for an edit that has been sent back, or that a later batch judges anew.
func (a Attempt) approvedEdit() bool { return a.IsEdit() && a.Person != nil && a.Person.Approved }

func (a Attempt) sentBack() bool { return a.Person != nil && !a.Person.Approved }
