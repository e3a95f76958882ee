package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestABadSetUpIsRefusedBeforeAnythingIsPaidFor(t *testing.T) {
	r := parallel(t)
	absent := filepath.Join(r.Dir, "absent")
	for _, c := range []struct {
		settings  []string
		server    string // The long-lived command that must refuse too.
		complaint string
	}{
		{[]string{"REDRAFT_CLAUDE_BIN=" + absent}, "reviewer", "REDRAFT_CLAUDE_BIN"},
		{[]string{"WORKER_MODEL=azure:small", "AZURE_OPENAI_ENDPOINT=" + r.URL}, "worker", "AZURE_OPENAI_API_KEY"},
		{[]string{"WORKER_MODEL"}, "worker", "WORKER_MODEL"},
		{[]string{"REDRAFT_WORKER_RPM=fast"}, "worker", "REDRAFT_WORKER_RPM"},
		{[]string{"REDRAFT_REDIS_URL=no url"}, "worker", "REDRAFT_REDIS_URL"},
	} {
		faulty := r.With(c.settings...)
		faulty.Run("run", "Write #1").Exits(badInput).Says(c.complaint)
		faulty.Run(c.server).Exits(badInput).Says(c.complaint)
		faulty.Run("doctor").Exits(cannotWork).Prints(c.complaint)
	}
	r.With("AZURE_OPENAI_ENDPOINT="+r.URL).Run("run", "Write #1", "--escalate-to", "azure:large").Exits(badInput).Says("AZURE_OPENAI_API_KEY")
	r.With("REDRAFT_SANDBOX="+absent).Run("run", "Write #1", "--check", "true").Exits(badInput).Says("REDRAFT_SANDBOX")
	same(t, "calls", len(r.Calls()), 0)
	same(t, "batches", len(r.Batches()), 0)

	r.With("REDRAFT_CLAUDE_BIN="+absent).Run("run", "Write #1", "--no-review").Exits(ok)
}

func TestARedisOutOfReachIsNamedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	r := rig.OnRedis(t, "--requirepass", "right-password")
	as := func(password string) *rig.Rig {
		return r.With("REDRAFT_REDIS_URL=redis://default:" + password + "@" + r.Redis.Address)
	}
	as("right-password").Enqueue("Write #1")
	as("wrong-password").Run("list").Exits(cannotWork).Says("REDRAFT_REDIS_URL").Hides("wrong-password")

	r.Redis.Kill()
	r = as("right-password")
	for _, command := range []string{"run x", "enqueue x", "worker"} {
		result := r.Run(strings.Fields(command)...).Exits(cannotWork).Says(r.Redis.Address, "REDRAFT_REDIS_URL").Hides("right-password")
		same(t, "lines from "+command, strings.Count(result.Stderr, "\n"), 1)
	}
	r.Run("doctor").Exits(cannotWork).Prints(r.Redis.Address).Hides("right-password")
	same(t, "calls", len(r.Calls()), 0)
}

func TestWhatOnlyAPersonCanMendPausesTheBatch(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		match  func(rig.Call) bool
		reply  scripted.Reply
		reason tasks.ReasonCode
		jobs   string
	}{
		"key":    {anyDraft, badKey, tasks.ReasonAuth, "queued:generate/0"},
		"credit": {anyDraft, scripted.Reply{Status: http.StatusPaymentRequired}, tasks.ReasonCredit, "queued:generate/0"},
		"model":  {anyDraft, unknownModel, tasks.ReasonModel, "queued:generate/0"},
		"login":  {anyReview, badKey, tasks.ReasonAuth, "queued:review/1"},
	} {
		t.Run(name, func(t *testing.T) {
			rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
				r.Script(answer(c.match, c.reply))
				r.Staff()
				result := r.Run("run", "-f", r.Tasks(3), "--json").Exits(needsPerson)
				batch := r.Batches()[0]
				result.Says("redraft resume " + batch.ID)
				same(t, "jobs", outcomes(rig.Lines[tasks.Job](result)), all(3, c.jobs))
				same(t, "reason", batch.ReasonCode, c.reason)

				r.Script(nil)
				same(t, "jobs once it is mended", outcomes(runJSON(r, ok, "resume", batch.ID)), all(3, "approved/1"))
			})
		})
	}
}

var unknownModel = scripted.Reply{
	Status: http.StatusNotFound,
	Body:   `{"error":{"message":"The model does not exist","type":"invalid_request_error","code":"model_not_found"}}`,
}

func TestAnUnknownModelHoldsUpOnlyItsOwnJobs(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(answer(func(c rig.Call) bool { return c.Model == "typo" }, unknownModel))
		r.Fleet()
		stuck := r.Enqueue("-f", r.Tasks(40), "--model", "typo")
		same(t, "reason", r.Finish(stuck, needsPerson).ReasonCode, tasks.ReasonModel)
		r.Finish(r.Enqueue("Write #other"), ok)
	})
}

func TestAWorkerStartedWithAGoodKeyTakesOver(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(answer(func(c rig.Call) bool { return c.Header.Get("Authorization") == "Bearer revoked-key" }, badKey))
		r.With("REDRAFT_API_KEY=revoked-key").Serve("worker")
		id := r.Enqueue("-f", r.Tasks(5), "--no-review")
		r.Finish(id, needsPerson)
		r.Serve("worker")
		r.Finish(id, ok)
		same(t, "jobs", outcomes(r.Jobs(id)), all(5, "completed/1"))
	})
}

func TestDoctorPaysOnlyWhenLive(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Run("doctor").Exits(ok).Prints("store", "worker", "reviewer", "sandbox", "ready").Hides(rig.Key)
		same(t, "calls", len(r.Calls()), 0)
		r.Run("doctor", "--live").Exits(ok)
		same(t, "live calls", each(r.Calls(), func(c rig.Call) string { return c.Model }), []string{rig.Worker, "sonnet"})

		r.Script(answer(anyDraft, badKey))
		r.Run("doctor", "--live").Exits(cannotWork).Prints("REDRAFT_API_KEY")
	})
}

func TestADotenvFileDrawsNoKeyFromTheEnvironment(t *testing.T) {
	r := parallel(t)
	r.WriteFile(".env", "REDRAFT_BASE_URL="+r.URL+"\nWORKER_MODEL=from-file\n")
	r.With("REDRAFT_BASE_URL").Run("run", "Write #1", "--no-review").Exits(ok).Says(r.URL).Hides(rig.Key)
	same(t, "drafts", len(r.Drafts()), 1)
	for _, call := range r.Calls() {
		lacks(t, "the request", call.Header.Get("Authorization"), rig.Key)
	}
	r.With("REDRAFT_BASE_URL", "REDRAFT_API_KEY", "WORKER_MODEL").Run("run", "Write #2", "--no-review").Exits(ok).Says(r.URL)
	same(t, "model", r.Drafts("#2")[0].Model, "from-file")
}
