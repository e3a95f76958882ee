package forecast

import (
	"cmp"
	"fmt"
	"math"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/spotcheck"
	"github.com/redraft/redraft/tasks"
)

// The guesses of a rough forecast.
const (
	replyTokens     = 400
	verdictTokens   = 150
	reviewTokens    = 250 // What a review's prompt adds to the task and the draft.
	minCachedTokens = 1024
	callSeconds     = 2
	tokensPerSecond = 60
)

// Assumptions tells a person what a rough forecast takes for granted.
func Assumptions(reuses bool) string {
	reuse := "nothing is reused"
	if reuses {
		reuse = "the reused jobs are of average size"
	}
	return fmt.Sprintf("every first draft passes, %s, and a reply has max_tokens or else %d tokens", reuse, replyTokens)
}

// A Rough sums up the calls that some jobs would make if every first draft passed. The zero value is ready.
type Rough struct {
	uses    map[roughKey]roughUse
	longest float64
}

// A roughKey groups like calls. model is as the tasks name it, and ifSampled marks the reviews that a spot check may
// leave out.
type roughKey struct {
	stage     tasks.Stage
	model     string
	ifSampled bool
}

type roughUse struct {
	calls  int
	tokens tasks.Tokens
}

// A Job is a resolved task, with what the task alone does not say.
type Job struct {
	Task tasks.Spec
	// ContextBytes is the size of its context files, and Inputs the number of earlier steps' outputs that it reads.
	ContextBytes, Inputs int
	// AttachedTokens is what its attachments add to each call.
	AttachedTokens int
	// SharesPrefix says that the job before had the same system prompt, criteria and context files.
	SharesPrefix bool
	InTrial      bool
}

// Add counts a job's calls.
func (r *Rough) Add(job Job) {
	task := job.Task
	prefix := int64(len(task.SystemPrompt)+len(task.ReviewCriteria)+job.ContextBytes) / model.BytesPerToken
	draft := tasks.Tokens{
		Input:  prefix + int64(len(task.Task)/model.BytesPerToken+job.Inputs*replyTokens+job.AttachedTokens),
		Output: int64(cmp.Or(task.MaxTokens, replyTokens)),
	}
	if job.SharesPrefix && prefix >= minCachedTokens {
		draft.Cached = prefix
	}
	verdict := tasks.Tokens{Input: draft.Input + draft.Output + reviewTokens, Output: verdictTokens, Cached: draft.Cached}
	seconds := r.count(roughKey{stage: tasks.StageGenerate, model: task.Model}, draft)
	if task.Screener != "" {
		seconds += r.count(roughKey{stage: tasks.StageScreen, model: task.Screener}, verdict)
	}
	if *task.Review {
		seconds += r.count(roughKey{tasks.StageReview, task.Reviewer, !job.InTrial && !task.Critical && !task.RequireApproval}, verdict)
	}
	r.longest = max(r.longest, seconds)
}

// count returns the call's duration.
func (r *Rough) count(key roughKey, tokens tasks.Tokens) float64 {
	if r.uses == nil {
		r.uses = map[roughKey]roughUse{}
	}
	use := r.uses[key]
	use.calls++
	use.tokens.Input += tokens.Input
	use.tokens.Output += tokens.Output
	use.tokens.Cached += tokens.Cached
	r.uses[key] = use
	return roughUse{1, tokens}.seconds()
}

func (u roughUse) seconds() float64 {
	return float64(u.calls*callSeconds) + float64(u.tokens.Output)/tokensPerSecond
}

// Forecast prices the calls. target resolves the model that a task names for a stage; its price may be unknown.
func (r *Rough) Forecast(plan *spotcheck.Plan, capacity Capacity, target func(tasks.Stage, string) provider.Target) tasks.Forecast {
	work := workload{}
	for key, use := range r.uses {
		model, l, times := target(key.stage, key.model), load{seconds: use.seconds()}, 1.0
		switch {
		case model.Price == nil:
			l.unpriced = !model.Subscription
		case model.Subscription:
			l.subscription = ListCost(model.String(), *model.Price, use.tokens)
		default:
			l.billed = ListCost(model.String(), *model.Price, use.tokens)
		}
		if key.ifSampled {
			times = reviewedShare(plan, use.calls, 0)
		}
		work.add(loop.MeterOf(key.stage, model.String()), l, times)
	}
	return work.forecast(capacity, r.longest)
}

// AddShare counts a share of another forecast's drafts, and a share of its verdicts.
func (r *Rough) AddShare(other Rough, drafts, verdicts float64) {
	if r.uses == nil {
		r.uses = map[roughKey]roughUse{}
	}
	for key, use := range other.uses {
		share := verdicts
		if key.stage == tasks.StageGenerate {
			share = drafts
		}
		if share == 0 {
			continue
		}
		part := func(n int64) int64 { return int64(math.Round(float64(n) * share)) }
		sum := r.uses[key]
		sum.calls += int(max(part(int64(use.calls)), 1))
		sum.tokens.Input += part(use.tokens.Input)
		sum.tokens.Output += part(use.tokens.Output)
		sum.tokens.Cached += part(use.tokens.Cached)
		r.uses[key], r.longest = sum, max(r.longest, other.longest)
	}
}
