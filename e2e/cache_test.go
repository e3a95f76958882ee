package e2e

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
)

func TestOneCallWarmsTheCacheForTheRest(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		const latency = 300 * time.Millisecond
		r.Script(func(_ context.Context, call rig.Call) scripted.Reply {
			time.Sleep(latency)
			return call.Oblige()
		})
		r.Staff()
		r.WriteFile("guide.md", strings.Repeat("A rule. ", 600))
		file := r.WriteFile("job.yaml", "task: 'Describe #{{sku}}'\nreview_criteria: 'Names {{sku}}'\ncontext_files: [guide.md]\n")
		jobs := runJSON(r.WithInput("sku\n1\n2\n3\n"), ok, "run", "-f", file, "--rows", "-")
		same(t, "jobs", outcomes(jobs), all(3, "approved/1"))
		for _, calls := range [][]rig.Call{r.Drafts(), r.Reviews()} {
			same(t, "calls", len(calls), 3)
			if gap := calls[1].At.Sub(calls[0].At); gap < latency {
				t.Errorf("the second call to %s went out %v after the first, before its answer", calls[0].Model, gap)
			}
		}
	})
}
