package loop_test

import (
	"testing"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

func TestAResultIsOnlyForTheWorkThatItWasAskedOf(t *testing.T) {
	inReview := func() *loop.Job {
		return &loop.Job{
			State: tasks.Running, Stage: tasks.StageReview, Inputs: []loop.Input{{Draft: loop.Text{Key: "input"}}},
			History: []loop.Attempt{{Person: &loop.Verdict{Feedback: loop.Text{Key: "feedback"}}}, {Digest: "draft"}},
		}
	}
	position := inReview().Position()
	if !inReview().Awaits(position) {
		t.Fatal("the job does not await its own position")
	}
	for name, change := range map[string]func(*loop.Job){
		"an end":          func(j *loop.Job) { j.State = tasks.Cancelled },
		"a restart":       func(j *loop.Job) { j.Round++ },
		"another attempt": func(j *loop.Job) { j.History = append(j.History, *j.Newest()) },
		"another stage":   func(j *loop.Job) { j.Stage = tasks.StageCheck },
		"another draft":   func(j *loop.Job) { j.Newest().Digest = "other" },
		"another input":   func(j *loop.Job) { j.Inputs[0].Draft.Key = "other" },
		"other feedback":  func(j *loop.Job) { j.History[0].Person.Feedback.Key = "other" },
	} {
		job := inReview()
		if change(job); job.Awaits(position) {
			t.Errorf("the job takes the result after %s", name)
		}
	}
}
