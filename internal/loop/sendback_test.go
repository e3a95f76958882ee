package loop

import (
	"testing"

	"github.com/redraft/redraft/tasks"
)

func TestASendBackGrantsExactlyOneAttempt(t *testing.T) {
	rules, job := Rules{Attempts: 3}, Job{}
	job.Release(rules, nil)
	job.Drafted(Attempt{Digest: "first"})
	job.SendBack(Rebase{Tree: "later"})
	job.Release(rules, nil)
	if job.Stage != tasks.StageGenerate || !job.MaySendBack() {
		t.Fatalf("after one send-back: %+v", job)
	}
	if job.Drafted(Attempt{Flaw: "empty"}); job.State != tasks.Rejected {
		t.Errorf("the job is %s after its one attempt fell short", job.State)
	}
	if job.SendBack(Rebase{}); job.MaySendBack() {
		t.Error("it may be sent back more often than max_retries")
	}
}
