package e2e

import (
	"context"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

// forACent obliges a call for $0.01, at the rig's prices.
func forACent(c rig.Call) scripted.Reply {
	reply := c.Oblige()
	reply.InputTokens, reply.OutputTokens = 6000, 2000
	return reply
}

// holdForACent is [rig.Rig.Hold] with calls that cost $0.01.
func holdForACent(t *testing.T, r *rig.Rig, match func(rig.Call) bool) *rig.Hold {
	hold := rig.NewHold(t)
	r.Script(func(ctx context.Context, c rig.Call) scripted.Reply {
		if match(c) {
			hold.Wait(ctx)
		}
		return forACent(c)
	})
	return hold
}

func TestABudgetHoldsAcrossProcesses(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := holdForACent(t, r, anyDraft)
		for range 3 {
			r.Serve("worker")
		}
		id := r.Enqueue("-f", r.Tasks(30), "--no-review", "--budget", "0.10")
		hold.Await(1)
		same(t, "calls before any cost is known", r.Batch(id).Counts[tasks.Running], 1)
		hold.Release()

		r.Run("status", id, "--wait").Exits(needsPerson).Says("redraft resume " + id + " --budget")
		batch := r.Batch(id)
		same(t, "reason", batch.ReasonCode, tasks.ReasonBudget)
		costs(t, "the cost", batch.CostUSD, 0.10)
		r.Run("resume", id).Exits(needsPerson)
		same(t, "calls", len(r.Calls()), 10)

		r.Run("resume", id, "--budget", "0.155").Exits(needsPerson)
		same(t, "calls, with one over", len(r.Calls()), 16)
		same(t, "jobs", outcomes(runJSON(r, ok, "resume", id, "--budget", "1")), all(30, "completed/1"))
		same(t, "calls in all", len(r.Calls()), 30)
	})
}

func TestCallsThatACrashCutOffCountAgainstTheBudget(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		hold := holdForACent(t, r, func(rig.Call) bool { return len(r.Calls()) > 1 })
		worker := r.Serve("worker")
		id := r.Enqueue("-f", r.Tasks(12), "--no-review", "--budget", "0.05")
		hold.Await(4) // One call is stored, and these four would spend the rest.
		worker.Kill()
		hold.Release()

		r.Serve("worker")
		batch := r.Finish(id, needsPerson)
		same(t, "calls that may have been billed", len(r.Calls()), 5)
		costs(t, "the known cost", batch.CostUSD, 0.01)
		holds(t, "the reason", string(batch.Reason), "cut off")

		r.Run("resume", id, "--budget", "0.08").Exits(needsPerson)
		same(t, "calls under the new budget", len(r.Calls()), 8)
	})
}

func TestSubscriptionCallsAreOutsideTheBudget(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		holdForACent(t, r, anyDraft).Release()
		r.Fleet()
		batch := r.Finish(r.Enqueue("-f", r.Tasks(3), "--budget", "0.03"), ok)
		costs(t, "the cost", batch.CostUSD, 0.03)
		costs(t, "the reviews at list price", &batch.SubscriptionUSD, 3*0.032)
	})
}

func TestAModelWithNoPricePausesOnlyABatchWithABudget(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		worker := r.With("REDRAFT_PRICES").Serve("worker")
		budgeted := r.Enqueue("-f", r.Tasks(3), "--no-review", "--budget", "1")
		r.Run("status", budgeted, "--wait").Exits(needsPerson).Says("REDRAFT_PRICES")
		same(t, "reason", r.Batch(budgeted).ReasonCode, tasks.ReasonNoPrice)
		same(t, "calls", len(r.Calls()), 0)

		free := r.Enqueue("Write #free", "--no-review")
		r.Run("status", free, "--wait", "--json").Exits(ok).Prints(`"cost_usd":null`)
		r.Run("results", free).Exits(ok).Prints(`"cost_usd":null`)

		worker.Kill()
		r.Serve("worker")
		r.Run("resume", budgeted).Exits(ok)
	})
}

func TestCachedAndReasoningTokensAreCounted(t *testing.T) {
	r := parallel(t)
	r.Script(answer(anyDraft, scripted.Reply{Body: `{"choices":[{"message":{"role":"assistant","content":"Done"},"finish_reason":"stop"}],
		"usage":{"prompt_tokens":100,"completion_tokens":50,
		"prompt_tokens_details":{"cached_tokens":40},"completion_tokens_details":{"reasoning_tokens":30}}}`}))
	job := runJSON(r, ok, "run", "Write #1", "--no-review")[0]
	want := tasks.Tokens{Input: 100, Output: 50, Cached: 40, Reasoning: 30}
	same(t, "the attempt's tokens", job.History[0].Tokens, want)
	same(t, "the job's tokens", job.Tokens, want)
	same(t, "the batch's tokens", r.Batch("last").Tokens, want)
}
