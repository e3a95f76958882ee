package view

import (
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/tasks"
)

// countVerdicts estimates how many verdicts the reviewer gave in a batch that has ended, and how many were rejections.
//
// No counter holds them, so it takes the lower of two overestimates. One is the reviews that approved nothing, which
// include replies that were no verdict. The other is the failed drafts, which include flawed ones.
func countVerdicts(c ledger.Counters, draftCalls, reviewCalls int) (verdicts, rejected int) {
	approved := c.In(tasks.Approved)
	notApproving := reviewCalls - max(approved-c.Reused(), 0)
	byChecks, byRepeats, byScreener := c.ReviewsSaved()
	rejected = max(min(notApproving, failedDrafts(c, draftCalls)-byChecks-byRepeats-byScreener), 0)
	return min(approved+rejected, reviewCalls), rejected
}

// failedDrafts counts the drafts that were turned down, by anyone. The last draft of a failed job was not judged, and is
// left out.
func failedDrafts(c ledger.Counters, draftCalls int) int {
	redrafted, ofOtherJobs := 0, draftCalls+c.Reused()
	for earlier, jobs := range c.SucceededAt() {
		redrafted += earlier * jobs
		ofOtherJobs -= (earlier + 1) * jobs
	}
	return redrafted + max(ofOtherJobs-c.In(tasks.Failed), c.In(tasks.Rejected))
}
