package forecast

import (
	"fmt"
	"math"

	"github.com/redraft/redraft/tasks"
)

// AssumptionsWithReuse is [Assumptions] for a batch that takes results over.
func AssumptionsWithReuse() string {
	return fmt.Sprintf("every first draft passes, the reused jobs are of average size, and a reply has max_tokens or else %d tokens", replyTokens)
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
