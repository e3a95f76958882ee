package view

import (
	"testing"

	"github.com/redraft/redraft/internal/ledger"
)

func TestOnlyTheReviewersRejectionsAreCounted(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		counters                            ledger.Counters
		drafts, reviews, verdicts, rejected int
	}{
		"plain":               {ledger.Counters{"state/approved": 9, "succeeded-at/1": 7, "succeeded-at/2": 2, "state/rejected": 1}, 14, 14, 14, 5},
		"no verdict at first": {ledger.Counters{"state/approved": 10, "succeeded-at/1": 10}, 10, 20, 10, 0},
		"no verdict ever":     {ledger.Counters{"state/approved": 8, "succeeded-at/1": 8, "state/failed": 2}, 10, 14, 8, 0},
		"reused approvals":    {ledger.Counters{"state/approved": 30, "succeeded-at/1": 25, "succeeded-at/2": 5, "reused": 20}, 15, 15, 15, 5},
		"reused drafts":       {ledger.Counters{"state/approved": 10, "succeeded-at/1": 10, "reused": 10}, 0, 10, 10, 0},
		"flawed drafts":       {ledger.Counters{"state/approved": 10, "succeeded-at/2": 10}, 20, 10, 10, 0},
		"failed checks":       {ledger.Counters{"state/approved": 10, "succeeded-at/2": 10, "saved-by-checks": 7}, 20, 18, 13, 3},
	} {
		if verdicts, rejected := countVerdicts(c.counters, c.drafts, c.reviews); verdicts != c.verdicts || rejected != c.rejected {
			t.Errorf("%s: got %d of %d, want %d of %d", name, rejected, verdicts, c.rejected, c.verdicts)
		}
	}
}
