package engine

import (
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/draft"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// perform runs the job's stage.
func (c *claim) perform(ctx context.Context) outcome {
	var brief prompt.Brief
	err := persist(ctx, func() (err error) {
		brief, err = c.brief(ctx)
		return err
	})
	switch {
	case IsTransient(err):
		return outcome{}
	case err != nil:
		return outcome{failure: &model.Error{Class: model.Fail, Message: err.Error()}}
	case c.job.Stage == tasks.StageGenerate:
		return c.generate(ctx, brief)
	case c.job.Stage == tasks.StageCheck:
		return c.check(ctx, brief.Spec)
	default:
		return c.review(ctx, brief)
	}
}

func (c *claim) generate(ctx context.Context, brief prompt.Brief) outcome {
	reply, o, answered := c.callModel(ctx, prompt.Generate(brief, c.setback()))
	if !answered {
		return o
	}
	whole := validText(reply.Text)
	text := draft.Extract(whole, brief.OutputFile)
	attempt := loop.Attempt{Call: o.call, Digest: loop.Digest(text), Flaw: flawOf(reply, text)}
	attempt.Reply, attempt.Draft = o.texts.AddReply(c.id.N, c.turn.Attempt, whole, text)
	o.result = func(job *loop.Job) { job.Drafted(attempt) }
	return o
}

func flawOf(reply model.Reply, text string) string {
	switch {
	case reply.Truncated:
		return "it was cut off at the output limit, so it must be shorter or max_tokens higher"
	case strings.TrimSpace(text) == "":
		return "it was empty"
	}
	return ""
}

func (c *claim) check(ctx context.Context, task tasks.Spec) outcome {
	files := map[string]string{}
	maps.Copy(files, task.Files)
	files[spec.DraftFile(task)] = c.texts.Of(c.job.Newest().Draft)

	o := c.begin()
	var result tasks.CheckResult
	var err error
	if !c.sandboxOK.Load() {
		err = c.Checks.Probe(ctx)
	}
	if err == nil {
		result, err = c.Checks.Run(ctx, check.Request{Command: task.Check, Files: files, Timeout: time.Duration(task.CheckTimeout)})
	}
	o.call.Finished = c.now()
	c.sandboxOK.Store(err == nil)
	if err != nil {
		if ctx.Err() == nil {
			o.failure = stopFor(tasks.ReasonSandbox, err)
		}
		return o
	}
	checked := loop.Check{Passed: result.Passed, ExitCode: result.ExitCode, TimedOut: result.TimedOut, Seconds: result.Seconds}
	checked.Output = c.keep(o, "check", result.Output)
	o.result = func(job *loop.Job) { job.Checked(checked) }
	return o
}

func (c *claim) review(ctx context.Context, brief prompt.Brief) outcome {
	attempt := c.job.Newest()
	reply, o, answered := c.callModel(ctx, prompt.Review(brief, c.texts.Of(attempt.Draft), attempt.Check != nil))
	if !answered {
		return o
	}
	said, err := verdictIn(reply)
	if err != nil {
		o.failure, _ = errors.AsType[*model.Error](err)
		return o
	}
	verdict := loop.Verdict{
		Approved: said.Approved,
		Feedback: c.keep(o, "feedback", said.Feedback),
		Improved: c.keep(o, "improved", said.ImprovedOutput),
	}
	o.result = func(job *loop.Job) { job.Reviewed(o.call, verdict) }
	return o
}

// verdictIn never searches prose for a verdict: it may quote one that the draft planted.
func verdictIn(reply model.Reply) (tasks.Verdict, error) {
	verdict, err := prompt.ParseVerdict(reply.Text)
	if err == nil && reply.Truncated {
		err = errors.New("it was cut off")
	}
	if err != nil {
		return tasks.Verdict{}, &model.Error{Class: model.Retry, Answered: true, Message: "the reviewer's reply is no verdict: " + err.Error()}
	}
	return verdict, nil
}

// keep adds a text about the job's newest draft to an outcome.
func (c *claim) keep(o outcome, kind, text string) loop.Text {
	return o.texts.Add(c.id.N, c.turn.Attempt, kind, validText(text))
}

func (c *claim) begin() outcome {
	call := loop.Call{Token: c.lease.Token, Stage: c.job.Stage, Model: c.target.String(), Started: c.now()}
	return outcome{texts: ledger.Texts{}, call: call}
}

// now is the store's clock, without asking the store.
func (c *claim) now() time.Time { return time.Now().Add(c.skew).UTC().Truncate(time.Millisecond) }
