package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

// copiesStored counts how often a text stands in the records and, on Redis, in the deliveries.
func copiesStored(t *testing.T, r *rig.Rig, text string) (copies int) {
	if r.Redis == nil {
		var values string
		testenv.Must(t, openLocal(t, r).QueryRow("SELECT group_concat(value) FROM records").Scan(&values))
		return strings.Count(values, text)
	}
	client := connect(t, r.Redis)
	hashes := client.ScanType(t.Context(), 0, "*", 0, "hash").Iterator()
	for key := range hashes.Vals(t.Context()) {
		copies += strings.Count(strings.Join(client.HVals(t.Context(), key).Val(), ""), text)
	}
	testenv.Must(t, hashes.Err())
	return copies
}

func TestDefaultsAreStoredOnceAndReachEveryCall(t *testing.T) {
	for _, list := range []string{"tasks", "steps"} {
		t.Run(list, func(t *testing.T) {
			rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
				guide, criteria := strings.Repeat("Write plainly. ", 2700)+"Stop.", strings.Repeat("Be fair. ", 100)+"Stop."
				// Naming a reviewer makes the batch format 2, which a new Redis does not take up only to save room.
				file := r.WriteFile("batch.yaml", fmt.Sprintf(
					"defaults: {system_prompt: %s, review_criteria: %s, reviewer: %s}\n%s: [task: 'Write #1', task: 'Write #2', task: 'Write #3']",
					guide, criteria, rig.Strong, list))
				id := r.Enqueue("-f", file, "--key", "once")
				same(t, "the batch of the same file", r.Enqueue("-f", file, "--key", "once"), id)

				r.Fleet()
				r.Finish(id, ok)
				same(t, "jobs", outcomes(r.Jobs(id)), all(3, "approved/1"))
				for _, draft := range r.Drafts() {
					same(t, "the guide reaches "+draft.Tag, strings.Contains(draft.System, guide), true)
				}
				for _, review := range r.Reviews() {
					same(t, "the criteria reach "+review.Tag, strings.Contains(review.System+review.Prompt, criteria), true)
				}
				same(t, "copies of the guide", copiesStored(t, r, guide), 1)
				same(t, "copies of the criteria", copiesStored(t, r, criteria), 1)

				r.Finish(r.Enqueue("-f", file, "--reuse", id), ok)
				same(t, "calls, with a second batch that reuses the first", len(r.Calls()), 6)
			})
		})
	}
}
