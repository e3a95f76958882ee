package stage

import (
	"errors"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/tasks"
)

// review has the reviewer judge the draft.
type review struct{}

func (review) Prepare(in Input) Request {
	request := in.askVerdict()
	request.ReasoningEffort = in.Task.ReviewEffort
	return Request{Model: &request}
}

func (review) Apply(in Input, response Response) (Result, error) {
	said, err := Verdict(response.Reply)
	if err != nil {
		return Result{}, err
	}
	texts := loop.Texts{}
	verdict := in.keepVerdict(texts, "", said)
	return Result{Change: func(job *loop.Job) { job.Reviewed(response.Call, verdict) }, Texts: texts}, nil
}

func (in Input) askVerdict() model.Request {
	return prompt.Review(in.brief(), in.draft(), in.Job.Newest().Check != nil)
}

// keepVerdict adds a verdict's texts to texts, under keys that begin with prefix.
func (in Input) keepVerdict(texts loop.Texts, prefix string, said tasks.Verdict) loop.Verdict {
	return loop.Verdict{
		Approved: said.Approved,
		Feedback: in.remark(texts, prefix+"feedback", said.Feedback),
		Improved: in.remark(texts, prefix+"improved", said.ImprovedOutput),
	}
}

// Verdict reads a reviewer's reply. It never searches prose for a verdict, since that may quote one which
// the draft planted. An error is a [*model.Error] of class Retry.
func Verdict(reply model.Reply) (tasks.Verdict, error) {
	verdict, err := prompt.ParseVerdict(reply.Text)
	if err == nil && reply.Truncated {
		err = errors.New("it was cut off")
	}
	if err != nil {
		return tasks.Verdict{}, &model.Error{Class: model.Retry, Answered: true, Message: "the reviewer's reply is no verdict: " + err.Error()}
	}
	return verdict, nil
}
