package view

import (
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

// countVerdicts estimates how many verdicts the reviewer gave in a batch that has ended, and how many were rejections.
//
// No counter holds them, so it takes the lower of two counts that err high for different reasons. The reviews
// that approved nothing include replies that were no verdict, and the drafts that fell short include flawed ones.
func countVerdicts(c ledger.Counters, draftCalls, reviewCalls int) (verdicts, rejected int) {
	approved := c.In(tasks.Approved)
	notApproving := reviewCalls - max(approved-c.Reused(), 0)
	byChecks, byRepeats, byScreener := c.ReviewsSaved()
	rejected = max(min(notApproving, fellShort(c, draftCalls)-byChecks-byRepeats-byScreener), 0)
	return min(approved+rejected, reviewCalls), rejected
}

// fellShort counts the drafts that were found wanting, by anyone. A failed job's last draft was not judged.
func fellShort(c ledger.Counters, draftCalls int) int {
	redrafted, ofOtherJobs := 0, draftCalls+c.Reused()
	for earlier, jobs := range c.SucceededAt() {
		redrafted += earlier * jobs
		ofOtherJobs -= (earlier + 1) * jobs
	}
	return redrafted + max(ofOtherJobs-c.In(tasks.Failed), c.In(tasks.Rejected))
}
