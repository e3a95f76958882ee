package loop_test

import (
	"slices"
	"testing"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

func TestAPersonsEditAndFeedback(t *testing.T) {
	all := loop.Rules{Attempts: 3, Check: true, Review: true, Approval: true}
	once := loop.Rules{Attempts: 1, Review: true}
	for _, c := range []struct {
		rules  loop.Rules
		events string
		state  tasks.State
		stage  tasks.Stage
	}{
		{all, "a pass approve edit", tasks.Queued, tasks.StageCheck},
		{all, "a pass approve edit pass", tasks.Approved, ""},
		{all, "a pass approve edit fail", tasks.Held, ""},
		{all, "a pass approve misfit", tasks.Held, ""},
		{all, "a pass approve edit fail cancel revive", tasks.Held, ""},
		{all, "a pass approve edit cancel revive pass", tasks.Approved, ""},
		{all, "a pass approve edit fail no", tasks.Queued, tasks.StageGenerate},
		{all, "a pass approve edit fail no mine", tasks.Queued, tasks.StageCheck},
		{once, "a reject edit", tasks.Approved, ""},
		{loop.Rules{Attempts: 1, Check: true}, "a fail edit pass", tasks.Approved, ""},
		{loop.Rules{Attempts: 1, Review: true, Screener: loop.Model{Name: "s"}}, "cut edit", tasks.Approved, ""},
		{once, "a reject edit redo mine", tasks.Queued, tasks.StageReview},
		{once, "a approve redo a", tasks.Queued, tasks.StageReview},
		{once, "a approve redo b reject", tasks.Rejected, ""},
	} {
		if job := play(c.rules, c.events); job.State != c.state || job.Stage != c.stage {
			t.Errorf("%s: the job is %s %s, want %s %s", c.events, job.State, job.Stage, c.state, c.stage)
		}
	}
}

// The first release drafts again while attempts are left, and reviews a draft that has no verdict.
func TestAnEditLeavesTheFirstReleaseNoModelToCall(t *testing.T) {
	job := play(loop.Rules{Attempts: 5, Check: true, Review: true, Approval: true}, "a pass approve edit")
	if left := job.Rules.Attempts + job.Granted - len(job.History); left != 0 || job.Newest().Verdict == nil {
		t.Errorf("%d attempts are left, and the verdict is %v", left, job.Newest().Verdict)
	}
}

func TestNoFeedbackIsLost(t *testing.T) {
	rules, job := loop.Rules{Attempts: 1}, &loop.Job{State: tasks.Failed}
	want := []loop.Text{{Key: "before a draft"}, {Key: "on a draft"}, {Key: "on it again"}}
	job.Redo(want[0])
	job.Release(rules, nil)
	job.Drafted(loop.Attempt{})
	job.Redo(want[1])
	job.Cancel()
	job.Redo(want[2])
	if got := job.Instructions(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAJobThatWasSentBackIsReviewedWhateverItsCoin(t *testing.T) {
	rules, job := loop.Rules{Attempts: 1, Review: true, SpotCheck: true}, &loop.Job{}
	job.Release(rules, nil)
	job.Drafted(loop.Attempt{})
	job.Toss(loop.CoinSkipped)
	job.Redo(loop.Text{Key: "feedback"})
	job.Release(rules, nil)
	if job.Drafted(loop.Attempt{}); job.Stage != tasks.StageReview || job.Coin != loop.CoinVoid {
		t.Errorf("the job is %s %s, with the coin %q", job.State, job.Stage, job.Coin)
	}
}
