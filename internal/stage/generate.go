package stage

import (
	"cmp"
	"strings"

	"github.com/redraft/redraft/internal/draft"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/internal/textutil"
)

// generate has the worker write a draft.
type generate struct{}

func (generate) Prepare(in Input) Request {
	return Request{Model: new(prompt.Generate(in.brief(), rework(in)))}
}

func (generate) Apply(in Input, response Response) (Result, error) {
	if in.writesFiles() {
		return applyEdits(in, response), nil
	}
	reply := textutil.Valid(response.Reply.Text)
	extracted, flaw := in.readDraft(response.Reply, reply)
	attempt := loop.Attempt{Call: response.Call, Digest: loop.Digest(extracted), Flaw: flaw}
	texts := loop.Texts{}
	attempt.Reply, attempt.Draft = texts.AddReply(in.N, len(in.Job.History)+1, reply, extracted)
	return Result{Change: func(job *loop.Job) { job.Drafted(attempt) }, Texts: texts}, nil
}

// readDraft returns the draft in a reply whose valid text is given, and why it is unfit to use, or nothing.
func (in Input) readDraft(reply model.Reply, text string) (extracted, flaw string) {
	if len(in.Task.OutputSchema) > 0 {
		extracted, flaw = Conform(in.Task, text)
		return extracted, cmp.Or(Flaw(reply, extracted), flaw)
	}
	extracted = draft.Extract(text, in.Task.OutputFile)
	if flaw = Flaw(reply, extracted); flaw == "" {
		flaw = draft.Partial(text, in.Task.OutputFile, sources(in))
	}
	return extracted, flaw
}

// sources returns the texts that the worker was given to work from.
func sources(in Input) []string {
	brief := in.brief()
	texts := []string{brief.SystemPrompt, brief.Task}
	for _, document := range append(brief.Context, brief.Inputs...) {
		texts = append(texts, document.Text)
	}
	return texts
}

// Flaw says why the draft in a reply is unfit to use, or nothing.
func Flaw(reply model.Reply, draft string) string {
	switch {
	case reply.Truncated:
		return "it was cut off at the output limit, so it must be shorter or max_tokens higher"
	case strings.TrimSpace(draft) == "":
		return "it was empty"
	}
	return ""
}

// rework says why the job is being drafted again, or nil if this is its first attempt. A reply that was
// not whole does not displace the draft and the feedback before it.
func rework(in Input) *prompt.Rework {
	if in.Job.Rebase != nil && in.Job.LastWhole() == nil {
		return reworkLeftOut(in)
	} else if in.Job.Newest() == nil {
		return nil
	}
	r := &prompt.Rework{}
	if newest := in.Job.Newest(); !newest.IsEdit() {
		r.Flaw = newest.Flaw
	}
	last := in.Job.LastWhole()
	if last == nil {
		return r
	}
	r.Draft, r.Repeat = in.Texts.Of(last.Draft), last.RepeatOf != 0
	if r.Draft == "" && in.writesFiles() {
		r.Draft = prompt.NoChange
	}
	switch {
	case in.Job.SentBackSinceWhole():
		r.ByPerson = true
	case last.Verdict != nil:
		r.Feedback, r.Improved = in.Texts.Of(last.Verdict.Feedback), in.Texts.Of(last.Verdict.Improved)
	case last.Screen.Rejects():
		r.Feedback, r.Improved = in.Texts.Of(last.Screen.Verdict.Feedback), in.Texts.Of(last.Screen.Verdict.Improved)
	case last.Check != nil:
		r.CheckOutput = new(last.Check.Summary(in.Texts.Of(last.Check.Output)))
	}
	return r
}
