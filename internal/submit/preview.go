package submit

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/forecast"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/reuse"
	"github.com/redraft/redraft/internal/stage"
	"github.com/redraft/redraft/tasks"
)

// previewed is how many jobs' prompts a preview shows.
const previewed = 3

// A DryRun is what a submission would make.
type DryRun struct {
	Batch ledger.Batch
	// First has the first few jobs.
	First []FirstCall
	// Attachments has those of all jobs, in order of name.
	Attachments []Attached
	// Rough has the calls of all jobs.
	Rough *forecast.Rough
	// Saving is what the batch to reuse has to offer. Rough leaves that out.
	Saving reuse.Saving
}

// A FirstCall is what a job's worker is asked first. The output of an earlier step is a placeholder, and
// its changes to files are missing.
type FirstCall struct {
	Job     string
	Request model.Request
}

// Preview validates a submission as [Store] does, and stores nothing. It needs l and models only if the
// submission reuses a batch.
func Preview(ctx context.Context, l *ledger.Ledger, s tasks.Submission, models reuse.Models) (dry DryRun, err error) {
	in, err := newInput(s)
	if err != nil {
		return dry, err
	}
	if err := in.scanWorkspace(func(string, []byte) error { return ctx.Err() }); err != nil {
		return dry, err
	}
	var unshown error
	kept := &sample{texts: loop.Texts{}}
	sizes := &sizer{sink: kept, in: in, fileSizes: map[string]int{}, steps: make([]forecast.Rough, in.Plan.Width())}
	matcher := reuse.NewMatcher(l, in.Plan, in.workspace.tree, models)
	dry.Batch, err = in.encode(ctx, matchingSink{sizes, matcher}, func(u unit) {
		if sizes.add(u); s.Reuse != "" {
			matcher.AddUnit(u.Tasks)
		}
		for step := 0; step < len(u.Tasks) && !kept.full; step++ {
			name := in.Plan.JobName(u.First+step, u.Tasks[step], u.Row)
			request, err := in.firstRequest(u, step, kept.texts)
			dry.First, unshown = append(dry.First, FirstCall{name, request}), cmp.Or(unshown, err)
			kept.full = len(dry.First) == previewed
		}
	})
	savings := make([]reuse.Saving, in.Plan.Width())
	if err = cmp.Or(err, fault.Invalid(unshown)); err == nil && s.Reuse != "" {
		savings, err = matcher.Savings(ctx, s.Reuse)
	}
	if err != nil {
		return dry, err
	}
	for _, step := range savings {
		dry.Saving.Drafts += step.Drafts
		dry.Saving.Results += step.Results
	}
	dry.Attachments = slices.SortedFunc(maps.Values(in.attached), func(a, b Attached) int { return cmp.Compare(a.Name, b.Name) })
	dry.Rough = sizes.without(savings)
	return dry, nil
}

// A sample is a sink that keeps texts until it is told that it has enough.
type sample struct {
	texts loop.Texts
	full  bool
}

func (*sample) ReserveJobs(int) error { return nil }

func (*sample) Require([]string) {}

func (*sample) PutBlob(context.Context, string, []byte) error { return nil }

func (s *sample) Put(_ context.Context, key string, text []byte) error {
	if !s.full {
		s.texts[key] = string(text)
	}
	return nil
}

// firstRequest has the stage itself prepare a job's first draft, so that a preview cannot differ from it.
func (in *input) firstRequest(u unit, step int, texts loop.Texts) (_ model.Request, err error) {
	first := stage.Input{N: u.First + step, Job: &loop.Job{}, Task: u.Tasks[step], Texts: texts}
	var inputs []loop.Input
	for _, earlier := range in.Plan.Graph().Inputs(step) {
		inputs = append(inputs, loop.Input{Step: earlier, Draft: texts.Add(first.N, 0, "placeholder", "(its output)")})
	}
	first.Job.Release(stage.Rules(first.Task), inputs)
	first.StepNames = in.Plan.StepNames(inputs, u.Row)
	if first.Project, err = stage.NewProject(first, in.workspace.tree, in.workspace.read); err != nil {
		return model.Request{}, err
	}
	return *stage.Named(first.Job.Stage).Prepare(first).Model, nil
}
