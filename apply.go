package redraft

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/apply"
	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/engine"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
)

// ApplyOptions are for [Client.Apply].
type ApplyOptions struct {
	// To is the folder to write to, in place of the batch's workspace.
	To string
	// DryRun merges and checks, writes nothing, and fills in [ApplyResult.Patch].
	DryRun bool
	// Again puts back the changes that a person has undone since they were applied.
	Again bool
	// SendBack gives each job that is left out one more attempt, from the folder as it then stands, and restarts the
	// steps that wait for it. Apply does not wait for them. A job is not sent back if no new draft could help, as when
	// its file has been deleted.
	SendBack bool
	// WithinRetries makes SendBack skip a job that has already been sent back max_retries times.
	WithinRetries bool
	// Checking is called before each run of the final check, with the number of changed files that it tries.
	Checking func(files int)
}

// An ApplyResult is what [Client.Apply] did or, in a dry run, would do.
type ApplyResult struct {
	// Dir is the folder's absolute path.
	Dir string
	// Jobs are the ids of the jobs that went in this time, and Files the paths that changed.
	Jobs, Files []string
	// Patch is for "git apply". Only a dry run has one.
	Patch string
	// LeftOut are the jobs that could not go in, and Undone those that a person has taken out again.
	LeftOut, Undone []UnappliedJob
	// CheckFailure is set if the final check fails both with all the changes and with none. All are then left out.
	CheckFailure string
	// Unfinished counts the jobs that had not ended, and Unsuccessful those that had no result to apply.
	Unfinished, Unsuccessful int
}

// An UnappliedJob is an approved or completed job whose change is not in the folder.
type UnappliedJob struct {
	ID, Name string
	Files    []string
	// Reason is worded to follow the job's name, as in "makes the final check fail". CheckOutput is set only for that
	// reason.
	Reason, CheckOutput string
	SentBack            bool
}

// Workspace returns the folder of a batch's project, on the host that submitted it. A batch that has none is
// [ErrInvalid].
func (c *Client) Workspace(ctx context.Context, id string) (string, error) {
	b, found, err := c.find(ctx, id)
	if err != nil {
		return "", err
	}
	plan, err := b.ledger.Plan(ctx, found.Batch)
	if err != nil {
		return "", err
	}
	if plan.Workspace == nil {
		return "", noWorkspace(found.Batch)
	}
	return plan.Workspace.Dir, nil
}

func noWorkspace(batch string) error {
	return fault.Invalidf("batch %s has no workspace to apply its results to; write them with: redraft results %[1]s --out DIR", batch)
}

// Apply writes the changes of a batch's approved and completed jobs, or of one job, into its workspace. It merges
// them with each other and with what the folder holds, and first runs the batch's final check on a copy. A job
// that conflicts or makes that check fail is left out whole, which is no error: see [ApplyResult.LeftOut].
//
// To apply twice changes nothing, and an apply that was killed is finished by the next. It makes no commit.
func (c *Client) Apply(ctx context.Context, id string, options ApplyOptions) (ApplyResult, error) {
	b, found, err := c.find(ctx, id)
	if err != nil {
		return ApplyResult{}, err
	}
	plan, err := b.ledger.Plan(ctx, found.Batch)
	switch {
	case err != nil:
		return ApplyResult{}, err
	case options.DryRun && options.SendBack:
		return ApplyResult{}, fault.Invalidf("a dry run cannot send jobs back")
	case plan.Workspace == nil && (options.To == "" || options.SendBack):
		return ApplyResult{}, noWorkspace(found.Batch)
	}
	workspace := cmp.Or(plan.Workspace, &ledger.Workspace{})
	folder, err := b.openFolder(ctx, cmp.Or(options.To, workspace.Dir), options.DryRun)
	if err != nil {
		return ApplyResult{}, err
	}
	defer folder.Close()
	work, err := folder.Load(ctx, b.ledger, found)
	if err != nil {
		return ApplyResult{}, err
	}
	how := apply.Options{Again: options.Again}
	if workspace.FinalCheck != "" {
		how.Check = apply.Sandboxed(c.parts.Checks, workspace.FinalCheck, options.Checking)
	}
	outcome, err := folder.Apply(ctx, work, how)
	if err != nil {
		return ApplyResult{}, err
	}

	result := ApplyResult{
		Dir: folder.Dir, Files: pathsOf(outcome.Written), CheckFailure: outcome.CheckFailure,
		Unfinished: work.Unfinished, Unsuccessful: work.Unsuccessful,
	}
	for _, n := range outcome.Applied {
		result.Jobs = append(result.Jobs, ledger.JobID{Batch: found.Batch, N: n}.String())
	}
	if options.DryRun {
		result.Patch = outcome.Written.Diff(change.UsualContext)
	}
	if result.Undone, err = b.unapplied(ctx, found.Batch, plan, outcome.Undone); err != nil {
		return result, err
	}
	if result.LeftOut, err = b.unapplied(ctx, found.Batch, plan, outcome.LeftOut); err != nil || !options.SendBack {
		return result, err
	}
	return result, b.sendBack(ctx, found.Batch, outcome, &result, options.WithinRetries)
}

func (b *backend) openFolder(ctx context.Context, dir string, dryRun bool) (*apply.Folder, error) {
	if dryRun {
		return apply.OpenReadOnly(dir)
	}
	return apply.Lock(ctx, dir, func() { b.log.Warn("waiting for another apply to finish", "folder", dir) })
}

func (b *backend) unapplied(ctx context.Context, batch string, plan *ledger.Plan, omissions []apply.Omission) ([]UnappliedJob, error) {
	var jobs []UnappliedJob
	for _, o := range omissions {
		texts := loop.Texts{}
		if err := b.ledger.Fetch(ctx, batch, texts, plan.InputKey(o.Job)); err != nil {
			return nil, err
		}
		task, _, err := plan.Task(o.Job, texts)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, UnappliedJob{
			ID: ledger.JobID{Batch: batch, N: o.Job}.String(), Name: task.Name,
			Files: pathsOf(o.Files), Reason: o.Reason, CheckOutput: o.CheckOutput,
		})
	}
	return jobs, nil
}

// sendBack stores the folder as it stands, sends back the jobs that a draft could mend, and marks them in result.
func (b *backend) sendBack(ctx context.Context, batch string, outcome apply.Outcome, result *ApplyResult, withinRetries bool) error {
	if !slices.ContainsFunc(outcome.LeftOut, func(o apply.Omission) bool { return o.Mendable }) {
		return nil
	}
	stored, err := b.ledger.PutTree(ctx, batch, result.Dir, outcome.Drafted)
	if err != nil {
		return err
	}
	for i, o := range outcome.LeftOut {
		if !o.Mendable {
			continue
		}
		result.LeftOut[i].SentBack, err = b.engine.SendBack(ctx, ledger.JobID{Batch: batch, N: o.Job}, engine.SendBack{
			Changes: o.Changes, Reason: strings.TrimSpace("The change " + o.Reason + ".\n" + o.CheckOutput),
			Tree: stored.ID, InTree: outcome.InFolder, WithinRetries: withinRetries,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func pathsOf(files change.Set) []string { return slices.Sorted(maps.Keys(files.Files())) }
