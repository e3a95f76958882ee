package stage

import (
	"slices"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/tasks"
)

// reviewContext is how many unchanged lines the reviewer sees around each change.
const reviewContext = 30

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
	brief, judged := in.brief(), in.draft()
	if changes := in.changes(); in.writesFiles() {
		judged, brief.IsDiff = changes.Diff(reviewContext), true
		// The diff shows the files that changed. The others show whether they should have.
		changed := changes.Files()
		brief.Writable = slices.DeleteFunc(brief.Writable, func(file prompt.Document) bool {
			_, found := changed[file.Name]
			return found
		})
	}
	request := prompt.Review(brief, judged, in.Job.Newest().Check != nil)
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
