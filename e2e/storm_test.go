package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

var (
	stormJobs = flag.Int("storm", 100, "the number of jobs in the kill storm; with -v it logs its figures")
	stormSeed = flag.Uint64("storm-seed", 1, "chooses which process is killed when")
)

// A turn is one stage of one attempt of a job. Only its last call may have been stored.
type turn struct {
	tag            string
	review, second bool
}

func turnOf(c rig.Call) turn {
	if c.WantsVerdict {
		return turn{c.Tag, true, strings.Contains(c.Prompt, "mended")}
	}
	return turn{c.Tag, false, strings.Contains(c.Prompt, "rough")}
}

// stormReply is unique to its call, so a stored reply tells which call it came from.
func stormReply(c rig.Call) string {
	if turnOf(c).second {
		return fmt.Sprint("mended ", c.Nth)
	}
	return fmt.Sprint("rough ", c.Nth)
}

// Every job is rejected once and then approved, so it changes hands four times, while two workers
// and two reviewers are killed and replaced at random.
func TestKillStorm(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(func(_ context.Context, c rig.Call) scripted.Reply {
			time.Sleep(100 * time.Millisecond) // So that kills meet calls in flight.
			if c.WantsVerdict {
				return scripted.Verdict(turnOf(c).second, stormReply(c))
			}
			return scripted.Reply{Text: stormReply(c)}
		})
		began := time.Now()
		id := r.Enqueue("-f", r.Tasks(*stormJobs))
		kills := storm(t, r)
		for ended := 0; ended < *stormJobs; { // A long storm may outlast the guard of a single wait.
			ended = r.Await(id, "more jobs end", func(b tasks.Batch) bool { return b.Ended() > ended }).Ended()
		}
		batch := r.Finish(id, ok)
		took := time.Since(began)

		jobs, calls := r.Jobs(id), r.Calls()
		same(t, "counts", batch.Counts, map[tasks.State]int{tasks.Approved: *stormJobs})
		same(t, "approved at", batch.Report.ApprovedAt, []int{0, *stormJobs})
		last, longest := map[turn]rig.Call{}, time.Duration(0)
		for _, call := range calls {
			if before, repeated := last[turnOf(call)]; repeated {
				longest = max(longest, call.At.Sub(before.At))
			}
			last[turnOf(call)] = call
		}
		for i, job := range jobs {
			storedOnce(t, job, fmt.Sprint("#", i+1), last)
		}
		t.Logf("%d jobs approved in %v under %d kills; %d calls, of which %d repeated one that was cut off, after %v at most",
			len(jobs), took.Round(time.Second), kills, len(calls), len(calls)-len(last), longest.Round(100*time.Millisecond))
	})
}

// storm kills a process about twice a second: once for every ten jobs, or until the work runs out.
func storm(t *testing.T, r *rig.Rig) (kills int) {
	random := rand.New(rand.NewPCG(*stormSeed, 0))
	roles := []string{"worker", "worker", "reviewer", "reviewer"}
	fleet := each(roles, func(role string) *rig.Process { return r.Serve(role) })
	for ; kills < *stormJobs/10 && len(r.Reviews()) < 2**stormJobs; kills++ {
		time.Sleep(time.Duration(random.IntN(1000)) * time.Millisecond)
		victim := random.IntN(len(fleet))
		if fleet[victim].Exited() {
			t.Fatalf("%s died by itself", fleet[victim])
		}
		fleet[victim].Kill()
		fleet[victim] = r.Launch(r.Command(rig.Program(t, roles[victim])))
	}
	return kills
}

// storedOnce wants each stored reply to be from the last call of its turn, since any later call would
// have paid for it again.
func storedOnce(t *testing.T, job tasks.Job, tag string, last map[turn]rig.Call) {
	t.Helper()
	for i, attempt := range job.History {
		same(t, job.ID+": the draft", attempt.Draft, stormReply(last[turn{tag, false, i > 0}]))
		review := last[turn{tag, true, i > 0}]
		same(t, job.ID+": the feedback", attempt.Verdict.Feedback, stormReply(review))
		holds(t, job.ID+": the review's prompt", review.Prompt, "\n"+attempt.Draft+"\n")
	}
	same(t, job.ID+": final_output", job.FinalOutput, job.History[1].Draft)
}
