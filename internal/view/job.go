package view

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

func showJob(t *ledger.Txn, plan *ledger.Plan, n int, texts loop.Texts) (tasks.Job, error) {
	task, row, err := plan.Task(n, texts)
	if err != nil {
		return tasks.Job{}, err
	}
	record := t.Job(n)
	job := tasks.Job{
		ID: ledger.JobID{Batch: t.ID, N: n}.String(), Name: task.Name, Task: task.Task, OutputFile: task.OutputFile, Row: row,
		Attachments: task.Attachments, OutputSchema: task.OutputSchema, ReviewCriteria: task.ReviewCriteria,
		State: t.State(n), Stage: record.Stage, Approved: record.State == tasks.Approved, Error: tasks.Optional(record.Error),
		Unreviewed: record.Unreviewed(), Attempts: len(record.History), History: make([]tasks.Attempt, len(record.History)),
		Usage: ledger.UseOf(record.Calls()...).Usage(), ReusedFrom: record.ReusedFrom(),
	}
	if plan.Pipeline {
		job.Step, job.StepName = (n-1)%plan.Width()+1, task.Name
	}
	for i, attempt := range record.History {
		job.History[i] = showAttempt(i+1, attempt, texts)
		if job.History[i].Change, err = showChange(attempt.Changes, texts); err != nil {
			return job, err
		}
	}
	if best := record.Best(); best != nil {
		job.FinalOutput = texts.Of(best.Draft)
		if len(task.OutputSchema) > 0 && best.Flaw == "" { // A draft that does not fit has a flaw.
			job.Data = json.RawMessage(strings.TrimSpace(job.FinalOutput))
		}
		if best.Changes.Key != "" {
			changes, err := decodeChanges(best.Changes, texts)
			if err != nil {
				return job, err
			}
			job.Files, job.Diff = changes.Files(), changes.Diff(change.UsualContext)
		}
	}
	for _, attempt := range record.Drafts() {
		job.WorkerOutput = texts.Of(attempt.Reply)
	}
	for _, attempt := range record.Current() {
		noteRemarks(&job, attempt, texts)
	}
	return job, nil
}

// noteRemarks makes what was said of an attempt, if anything, the job's feedback.
func noteRemarks(job *tasks.Job, attempt loop.Attempt, texts loop.Texts) {
	switch {
	case attempt.Flaw != "" && attempt.IsEdit():
		job.Feedback = "The edit could not be used: " + attempt.Flaw + "."
	case attempt.Flaw != "":
		job.Feedback = "The reply could not be used: " + attempt.Flaw + "."
	case attempt.Check != nil && !attempt.Check.Passed:
		job.Feedback = attempt.Check.Summary(texts.Of(attempt.Check.Output))
	case attempt.Verdict != nil:
		job.Feedback, job.ImprovedOutput = texts.Of(attempt.Verdict.Feedback), tasks.Optional(texts.Of(attempt.Verdict.Improved))
	case attempt.Screen.Rejects():
		job.Feedback = texts.Of(attempt.Screen.Verdict.Feedback)
	case attempt.Check != nil || attempt.Screen != nil:
		job.Feedback = "" // What an earlier draft was told is no longer so.
	}
	if attempt.Person != nil && !attempt.Person.Approved {
		job.Feedback = texts.Of(attempt.Person.Feedback)
	}
}

func showAttempt(number int, attempt loop.Attempt, texts loop.Texts) tasks.Attempt {
	shown := tasks.Attempt{
		Number: number, Draft: texts.Of(attempt.Draft), Digest: attempt.Digest,
		Call: showCall(attempt.Call), Flaw: attempt.Flaw, RepeatOf: attempt.RepeatOf,
		Verdict: showVerdict(attempt.Verdict, texts), Person: showVerdict(attempt.Person, texts),
	}
	if attempt.IsEdit() && attempt.Review == nil {
		shown.Verdict = nil // No reviewer gave it; see [loop.Job.Edit].
	}
	if attempt.FailedEdit() {
		shown.Person = nil
	}
	if attempt.ReusedFrom != "" {
		shown.Usage = ledger.UseOf().Usage() // The earlier batch paid.
	}
	if check := attempt.Check; check != nil {
		shown.Check = &tasks.CheckResult{
			Passed: check.Passed, ExitCode: check.ExitCode, TimedOut: check.TimedOut, Seconds: check.Seconds, Output: texts.Of(check.Output),
		}
	}
	if screen := attempt.Screen; screen != nil {
		if shown.Screen, shown.ScreenError = showVerdict(screen.Verdict, texts), screen.Error; screen.Call != nil {
			shown.ScreenCall = new(showCall(*screen.Call))
		}
	}
	if attempt.Review != nil {
		shown.Review = new(showCall(*attempt.Review))
	}
	return shown
}

func showChange(stored loop.Text, texts loop.Texts) (*tasks.Change, error) {
	if stored.Key == "" {
		return nil, nil
	}
	set, err := decodeChanges(stored, texts)
	if err != nil {
		return nil, err
	}
	shown := &tasks.Change{}
	for _, file := range set {
		shown.Files = append(shown.Files, tasks.FileChange(file))
	}
	return shown, nil
}

func decodeChanges(stored loop.Text, texts loop.Texts) (change.Set, error) {
	set, err := change.Decode(texts.Of(stored))
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ledger.ErrDamaged, stored.Key, err)
	}
	return set, nil
}

func showCall(call loop.Call) tasks.Call {
	return tasks.Call{
		Model: call.Model, ResolvedModel: call.ResolvedModel, Usage: ledger.UseOf(call).Usage(),
		StartedAt: call.Started, FinishedAt: call.Finished, Host: call.Host, PID: call.PID,
	}
}

func showVerdict(verdict *loop.Verdict, texts loop.Texts) *tasks.Verdict {
	if verdict == nil {
		return nil
	}
	return &tasks.Verdict{Approved: verdict.Approved, Feedback: texts.Of(verdict.Feedback), ImprovedOutput: texts.Of(verdict.Improved)}
}
