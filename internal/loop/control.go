package loop

import (
	"slices"

	"github.com/redraft/redraft/tasks"
)

// Release starts a waiting job, or lets it go on from its last stored stage. If the outputs that its
// attempts were made from have changed, it begins anew.
func (j *Job) Release(rules Rules, inputs []Input) {
	if j.Newest() != nil && !slices.EqualFunc(j.Inputs, inputs, func(a, b Input) bool { return a.Draft == b.Draft }) {
		j.Restart()
	}
	j.Rules, j.Inputs = rules, inputs
	j.proceed()
}

// Skip ends a waiting job that cannot run.
func (j *Job) Skip(why string) {
	j.settle(tasks.Skipped)
	j.Error = why
}

// Cancel ends a job that has not ended.
func (j *Job) Cancel() {
	if !j.State.Ended() {
		j.settle(tasks.Cancelled)
		j.Error = ""
	}
}

// Revive makes an ended job wait for release again. A rejected one gets a new set of attempts.
func (j *Job) Revive() {
	if j.State == tasks.Rejected {
		j.Granted = len(j.History)
	}
	j.settle(tasks.Waiting)
	j.Error, j.Retried = "", len(j.History)
}

// Reopen makes a job wait for an earlier step that is looked at again. If that step's output stays as it
// is, the job comes back to where it stands, at no cost.
func (j *Job) Reopen() {
	if !j.State.Ended() || j.State.Succeeded() || j.State == tasks.Rejected {
		j.settle(tasks.Waiting)
	}
}

// Restart makes a job begin anew, because an output that it used is being made again. Its attempts
// stay in its history, and in its cost.
func (j *Job) Restart() {
	j.Obsolete, j.Granted = len(j.History), len(j.History)
	j.Round++
	j.RequireReview()
	j.settle(tasks.Waiting)
	j.Error = ""
}
