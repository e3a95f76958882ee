package stage

import (
	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/draft"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/textutil"
)

// applyEdits is Apply for a job whose draft is a change to files.
func applyEdits(in Input, response Response) Result {
	reply := textutil.Valid(response.Reply.Text)
	attempt, texts, number := loop.Attempt{Call: response.Call}, loop.Texts{}, len(in.Job.History)+1
	var changes change.Set
	if len(in.Task.OutputSchema) > 0 {
		changes, attempt.Flaw = in.readJSONFile(response.Reply, reply)
	} else if attempt.Flaw = Flaw(response.Reply, draft.WithoutReasoning(reply)); attempt.Flaw == "" {
		changes, attempt.Flaw = in.readChange(reply)
	}
	text := changes.Diff(change.UsualContext)
	if len(in.Task.OutputFiles) == 0 && attempt.Flaw == "" { // The draft of output_file is that file.
		name := in.Project.Writable.Names()[0]
		text = in.Project.start[name]
		if len(changes) > 0 {
			text = changes[0].After
		}
	}
	if attempt.Flaw == "" {
		attempt.Changes = texts.Add(in.N, number, "changes", changes.Encode())
	}
	attempt.Digest = loop.Digest(text)
	attempt.Reply, attempt.Draft = texts.AddReply(in.N, number, reply, text)
	return Result{Change: func(job *loop.Job) { job.Drafted(attempt) }, Texts: texts}
}

// readJSONFile returns the change that makes the JSON in a reply the content of output_file, or the reply's flaw.
func (in Input) readJSONFile(reply model.Reply, text string) (set change.Set, flaw string) {
	content, flaw := in.readDraft(reply, text)
	if flaw != "" {
		return nil, flaw
	}
	return in.changeAfter(in.currentFiles(), map[string]string{in.Project.Writable.Names()[0]: content})
}
