package engine

import (
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

// TryChecks looks at this many jobs, and runs this many different commands.
const maxTriedJobs, maxTriedChecks = 100, 4

// finalCheckTrial is time enough to miss a tool, and spares the wait for a whole project's tests.
const finalCheckTrial = 5 * time.Second

// TryChecks runs the first checks of a batch and its final check on its untouched project, and says if one fails in
// a way that no draft can mend. The batch has this many jobs. It calls trying before each command.
func (e *Engine) TryChecks(ctx context.Context, batch string, jobs int, trying func(command string)) error {
	plan, err := e.ledger.Plan(ctx, batch)
	if err != nil || plan.Workspace == nil {
		return err
	}
	tried := map[string]bool{"": true}
	for n := 1; n <= min(jobs, maxTriedJobs) && len(tried) <= maxTriedChecks; n++ {
		baseline, err := loadBaseline(ctx, e.ledger, batch, n)
		if err != nil {
			return err
		}
		if tried[baseline.Request.Command] {
			continue
		}
		tried[baseline.Request.Command] = true
		trying(baseline.Request.Command)
		if err := tryBaseline(ctx, e.checks, baseline); err != nil {
			return refusal(ctx, "checks", err)
		}
	}
	if tried[plan.Workspace.FinalCheck] {
		return nil
	}
	workspace, err := e.ledger.Tree(ctx, batch, plan.Workspace.Tree)
	if err != nil {
		return err
	}
	project := &check.Project{Tree: workspace, Blobs: e.ledger.Blobs(batch), Dir: plan.Workspace.Dir}
	trying(plan.Workspace.FinalCheck)
	return tryFinalCheck(ctx, e.checks, plan.Workspace.FinalCheck, project)
}

// tryFinalCheck objects only to what no change of any file could mend, since the check follows the drafts of all jobs.
func tryFinalCheck(ctx context.Context, runner checker, command string, project *check.Project) error {
	return refusal(ctx, "the final check", tryBaseline(ctx, runner, check.Baseline{
		Writable: change.List{"**"}, Request: check.Request{Command: command, Project: project, Timeout: finalCheckTrial},
	}))
}

// refusal makes the failure of a trial a reason to refuse the batch, unless an interrupt or the store caused it.
func refusal(ctx context.Context, what string, err error) error {
	if err == nil || ctx.Err() != nil || errors.As(err, new(check.ReadError)) {
		return err
	}
	return fault.Invalidf("%s cannot run: %w", what, err)
}

// check runs a draft's check, and waits for the store if the project cannot be read from it.
func (x *execution) check(ctx context.Context, request check.Request) (result tasks.CheckResult, err error) {
	_ = persist(ctx, func() error { // The last error stays in err.
		result, err = x.checkOnce(ctx, request)
		unread, _ := errors.AsType[check.ReadError](err)
		return unread.Cause
	})
	return result, err
}

// checkOnce runs a draft's check. If that misses a program or a module, the untouched project decides whether the
// draft is at fault or this host, so a draft cannot pose as a broken sandbox.
func (x *execution) checkOnce(ctx context.Context, request check.Request) (tasks.CheckResult, error) {
	result, err := x.sandbox.run(ctx, request)
	if err != nil || request.Project == nil || !check.SeemsToLack(result) {
		return result, err
	}
	baseline, err := loadBaseline(ctx, x.ledger, x.id.Batch, x.id.N)
	if err != nil {
		return result, check.ReadError{Cause: err}
	}
	baseline.Request.Project = request.Project // A job that was sent back starts from a later tree.
	return result, tryBaseline(ctx, x.sandbox.runner, baseline)
}

func tryBaseline(ctx context.Context, runner checker, baseline check.Baseline) error {
	result, err := runner.Run(ctx, baseline.Request)
	if err != nil {
		return err
	}
	return baseline.Judge(ctx, result)
}

// loadBaseline is for job n of a batch that has a workspace.
func loadBaseline(ctx context.Context, l *ledger.Ledger, batch string, n int) (baseline check.Baseline, err error) {
	plan, err := l.Plan(ctx, batch)
	if err != nil {
		return baseline, err
	}
	texts := loop.Texts{}
	if err := l.Fetch(ctx, batch, texts, plan.InputKey(n)); err != nil {
		return baseline, err
	}
	task, _, err := plan.Task(n, texts)
	if err != nil {
		return baseline, err
	}
	workspace, err := l.Tree(ctx, batch, plan.Workspace.Tree)
	if err != nil {
		return baseline, err
	}
	baseline = check.Baseline{Task: task.Task, Writable: writable(task), Request: check.Request{
		Command: task.Check, Files: task.Files, Timeout: time.Duration(task.CheckTimeout),
		Project: &check.Project{Tree: workspace, Blobs: l.Blobs(batch), Dir: plan.Workspace.Dir},
	}}
	for _, entry := range baseline.Writable.In(workspace) {
		baseline.Request.Changed = append(baseline.Request.Changed, entry.Path)
	}
	step := (n - 1) % plan.Width()
	for _, earlier := range plan.Before(step) {
		task, _, err := plan.Task(n-step+earlier, texts)
		if err != nil {
			return baseline, err
		}
		baseline.Writable = append(baseline.Writable, writable(task)...)
	}
	return baseline, nil
}

func writable(task tasks.Spec) change.List {
	if task.OutputFile != "" {
		return []string{change.Escape(path.Clean(task.OutputFile))}
	}
	return slices.Clone(task.OutputFiles)
}
