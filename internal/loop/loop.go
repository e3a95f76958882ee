package loop

import (
	"cmp"
	"slices"
	"time"

	"github.com/redraft/redraft/tasks"
)

// proceed is the whole rule: it moves a job to whatever its newest attempt calls for.
//
//	generate -> check -> screen -> coin -> review -> a person -> approved
//	    ^         |fails   |rejects  |       |rejects   |rejects
//	    +---------+--------+---------|-------+----------+    until the attempts are spent: rejected
//	                                 +-> completed, unreviewed
//
// A person's edit has only the check before it is approved. If it fails, it is held.
func (j *Job) proceed() {
	j.Error, j.Failures, j.Expiries, j.Refusals, j.FailingSince = "", 0, 0, 0, time.Time{}
	switch last := j.Newest(); {
	case last == nil:
		j.enqueue(tasks.StageGenerate)
	case last.FailedEdit():
		j.settle(tasks.Held)
	case last.fellShort() && len(j.History) < j.allowed():
		j.enqueue(tasks.StageGenerate)
	case last.fellShort():
		j.settle(tasks.Rejected)
	case j.Rules.Check && last.Check == nil:
		j.enqueue(tasks.StageCheck)
	case last.approvedEdit():
		j.settle(tasks.Approved)
	case j.Rules.Screener != Model{} && last.Screen == nil && last.Verdict == nil:
		j.enqueue(tasks.StageScreen)
	case last.Screen.Rejects() && last.Verdict == nil && len(j.History) < j.allowed():
		j.enqueue(tasks.StageGenerate)
	case j.dueForCoin():
		j.settle(tasks.Waiting) // Its batch tosses the coin; see [Job.Toss].
	case j.Coin == CoinSkipped:
		j.settle(tasks.Completed)
	case j.Rules.Review && last.Verdict == nil:
		j.enqueue(tasks.StageReview)
	case j.Rules.Approval && last.Person == nil:
		j.settle(tasks.Held)
	case j.Rules.Review || j.Rules.Approval:
		j.settle(tasks.Approved)
	default:
		j.settle(tasks.Completed)
	}
}

func (a *Attempt) fellShort() bool {
	return a.Flaw != "" ||
		a.Check != nil && !a.Check.Passed ||
		a.Verdict != nil && !a.Verdict.Approved ||
		a.sentBack()
}

// Drafted takes the worker's reply. A draft that the job has seen before costs an attempt, but no
// second check or review, as long as what was said of it still stands.
func (j *Job) Drafted(attempt Attempt) {
	for i := j.Obsolete; i < len(j.History) && attempt.Flaw == ""; i++ {
		if earlier := j.History[i]; earlier.Flaw == "" && !earlier.IsEdit() && earlier.Digest == attempt.Digest && j.stillJudged(i) {
			attempt.RepeatOf, attempt.Check, attempt.Verdict = cmp.Or(attempt.RepeatOf, i+1), earlier.Check, cmp.Or(attempt.Verdict, earlier.Verdict)
			if earlier.Screen.Rejects() {
				attempt.Screen = &Screen{Verdict: earlier.Screen.Verdict}
			}
		}
	}
	j.History = append(j.History, attempt)
	j.proceed()
}

// stillJudged reports whether the check and the verdict of History[i] hold for a repeat of its draft.
// A retry may have mended a check, and a person's feedback changes what the reviewer is asked.
func (j *Job) stillJudged(i int) bool {
	if check := j.History[i].Check; check != nil && !check.Passed {
		return i >= j.Retried
	}
	return !slices.ContainsFunc(j.History[i:], Attempt.sentBack)
}

// Checked takes the outcome of the check.
func (j *Job) Checked(check Check) {
	j.Newest().Check = &check
	j.proceed()
}

// Screened takes what the screener said, or that it said nothing.
func (j *Job) Screened(screen Screen) {
	j.Newest().Screen = &screen
	j.proceed()
}

// Reviewed takes the reviewer's verdict.
func (j *Job) Reviewed(call Call, verdict Verdict) {
	j.Newest().Review, j.Newest().Verdict = &call, &verdict
	if j.closeSample(&verdict); j.Rules.SpotCheck && j.Coin == "" {
		j.Coin = CoinVoid // No later draft of a job that was rejected goes out unreviewed.
	}
	j.proceed()
}

// allowed is how long History may grow.
func (j *Job) allowed() int { return j.Rules.Attempts + j.Granted }

// Current returns the attempts that were made from the job's present inputs.
func (j *Job) Current() []Attempt { return j.History[j.Obsolete:] }

// Newest returns the last of the current attempts, or nil.
func (j *Job) Newest() *Attempt {
	if len(j.Current()) == 0 {
		return nil
	}
	return &j.History[len(j.History)-1]
}

// Best returns the attempt that holds the job's final output, or nil: the last that passed its
// check, else the last whole one, else the last. For a job that succeeded, that is the newest.
func (j *Job) Best() *Attempt {
	for i := len(j.History) - 1; i >= j.Obsolete; i-- {
		if check := j.History[i].Check; check != nil && check.Passed {
			return &j.History[i]
		}
	}
	if whole := j.LastWhole(); whole != nil {
		return whole
	}
	return j.Newest()
}

// LastWhole returns the last current attempt that has no flaw, or nil.
func (j *Job) LastWhole() *Attempt {
	for i := len(j.History) - 1; i >= j.Obsolete; i-- {
		if j.History[i].Flaw == "" {
			return &j.History[i]
		}
	}
	return nil
}

// Model returns the model that the job's present stage asks for.
func (j *Job) Model() Model {
	switch {
	case j.Stage == tasks.StageScreen:
		return j.Rules.Screener
	case j.Stage == tasks.StageReview:
		return j.Rules.Reviewer
	case j.Stage != tasks.StageGenerate:
		return Model{}
	case j.Rules.Escalation != Model{} && len(j.History)+1 >= j.allowed():
		return j.Rules.Escalation
	default:
		return j.Rules.Worker
	}
}

// Calls returns every call that was made for the job.
func (j *Job) Calls() []Call {
	calls := append(make([]Call, 0, len(j.OtherCalls)+2*len(j.History)), j.OtherCalls...)
	for _, attempt := range j.History {
		if attempt.ReusedFrom == "" && !attempt.IsEdit() {
			calls = append(calls, attempt.Call)
		}
		if attempt.Screen != nil && attempt.Screen.Call != nil {
			calls = append(calls, *attempt.Screen.Call)
		}
		if attempt.Review != nil {
			calls = append(calls, *attempt.Review)
		}
	}
	return calls
}
