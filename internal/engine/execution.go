package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/gate"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/stage"
	"github.com/redraft/redraft/tasks"
)

// An execution runs one stage of a leased job: it loads the stage's input, and has the model or the
// sandbox answer its request. It stores nothing.
type execution struct {
	id      ledger.JobID
	job     *loop.Job
	texts   loop.Texts
	ledger  *ledger.Ledger
	sandbox *sandbox
	call    *modelCall
	// workspace is set by load, if the job has one.
	workspace *check.Project
	// attachments are set by load, unless the stage is a check. They go with every request to a model.
	attachments []model.Attachment
	// sharedPrefixes are those of the job's batch.
	sharedPrefixes []string
}

// An outcome is what came of an execution. With neither a result nor a failure, the call was cut off or
// never made.
type outcome struct {
	result  *stage.Result
	failure *model.Error
	// pause asks the account to rest after a good reply.
	pause *model.Error
	// pass is the one under which the call went through the gates.
	pass  gate.Pass
	call  loop.Call
	pings []loop.Call
	// lost marks a request that was cut off, timed out or broke off, and so may have been billed.
	lost  bool
	guess loop.Money
}

func (x *execution) run(ctx context.Context) outcome {
	var input stage.Input
	err := persist(ctx, func() (err error) {
		input, err = x.load(ctx)
		return err
	})
	switch {
	case IsTransient(err):
		return outcome{}
	case err != nil:
		return outcome{failure: &model.Error{Class: model.Fail, Message: err.Error()}}
	}
	s := stage.Named(x.job.Stage)
	response, o, answered := x.ask(ctx, s.Prepare(input))
	if !answered {
		return o
	}
	if result, err := s.Apply(input, response); err != nil {
		o.failure, _ = errors.AsType[*model.Error](err)
	} else {
		o.result = &result
	}
	return o
}

// ask sends a request where it belongs. Unless it was answered, the outcome is complete.
func (x *execution) ask(ctx context.Context, request stage.Request) (response stage.Response, o outcome, answered bool) {
	if request.Model != nil {
		request.Model.Attachments = x.attachments
		response.Reply, o, answered = x.call.make(ctx, *request.Model)
		response.Call = o.call
		return response, o, answered
	}
	o, request.Check.Project = x.call.begin(), x.workspace
	result, err := x.check(ctx, *request.Check)
	if o.call.Finished = x.call.now(); err != nil && ctx.Err() == nil {
		o.failure = stopFor(tasks.ReasonSandbox, err)
	}
	return stage.Response{Check: result}, o, err == nil
}

// load gathers the job's task and every text that its stage reads. Most came with the delivery.
func (x *execution) load(ctx context.Context) (stage.Input, error) {
	input := stage.Input{N: x.id.N, Job: x.job, Texts: x.texts, SharedPrefixes: x.sharedPrefixes}
	plan, err := x.ledger.Plan(ctx, x.id.Batch)
	if err != nil {
		return input, err
	}
	keys := []string{plan.InputKey(x.id.N)}
	for _, text := range stage.Reads(x.job) {
		if keys = append(keys, text.Key); !x.holds(text) {
			delete(x.texts, text.Key)
		}
	}
	if err := x.ledger.Fetch(ctx, x.id.Batch, x.texts, keys...); err != nil {
		return input, err
	}
	for _, text := range stage.Reads(x.job) {
		if !x.holds(text) {
			return input, fmt.Errorf("%w: %s is not the text that the job names", ledger.ErrDamaged, text.Key)
		}
	}
	var row tasks.Row
	if input.Task, row, err = plan.Task(x.id.N, x.texts); err != nil {
		return input, err
	}
	if input.Project, err = x.loadProject(ctx, plan, input); err != nil {
		return input, err
	}
	if x.job.Stage != tasks.StageCheck {
		if x.attachments, err = x.ledger.Attachments(ctx, x.id.Batch, input.Task.Attachments...); err != nil {
			return input, err
		}
	}
	input.StepNames = plan.StepNames(x.job.Inputs, row)
	return input, x.ledger.Fetch(ctx, x.id.Batch, x.texts, stage.SharedKeys(x.job.Stage, input.Task)...)
}

// holds reports whether a text is in hand, whole. The first release stores drafts under keys that do not
// follow from their text, so after lost writes a copy may be of another draft; the digest shows that.
func (x *execution) holds(text loop.Text) bool {
	if len(x.texts[text.Key]) < text.To {
		return false
	}
	last := x.job.LastWhole()
	return last == nil || text != last.Draft || loop.Digest(x.texts.Of(text)) == last.Digest
}
