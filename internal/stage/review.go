package stage

import (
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
	said, err := Verdict(response.Reply, in.draft())
	if err != nil {
		return Result{}, err
	}
	texts := loop.Texts{}
	verdict := in.keepVerdict(texts, "", said)
	return Result{Change: func(job *loop.Job) { job.Reviewed(response.Call, verdict) }, Texts: texts}, nil
}

func (in Input) askVerdict() model.Request {
	request := prompt.Review(in.brief(), in.draft(), in.Job.Newest().Check != nil)
	return AskAgain(request, in.Job.Error, in.Job.Failures)
}

// keepVerdict adds a verdict's texts to texts, under keys that begin with prefix.
func (in Input) keepVerdict(texts loop.Texts, prefix string, said tasks.Verdict) loop.Verdict {
	return loop.Verdict{
		Approved: said.Approved,
		Feedback: in.remark(texts, prefix+"feedback", said.Feedback),
		Improved: in.remark(texts, prefix+"improved", said.ImprovedOutput),
	}
}
