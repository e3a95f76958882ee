package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/tasks"
)

func TestEachCallNamesItsProcess(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		host, err := os.Hostname()
		testenv.Must(t, err)
		worker, reviewer := r.Fleet()
		batch := r.Finish(r.Enqueue("Write #1", "--screener", rig.Worker), 0)
		same(t, "the report's stages", each(batch.Report.Models, func(use tasks.ModelUsage) tasks.Stage { return use.Stage }),
			[]tasks.Stage{tasks.StageGenerate, tasks.StageScreen, tasks.StageReview})

		attempt := r.Job(batch.ID + ".1").History[0]
		got := each([]tasks.Call{attempt.Call, *attempt.ScreenCall, *attempt.Review}, func(c tasks.Call) string { return fmt.Sprint(c.Host, ", pid ", c.PID) })
		want := each([]*rig.Process{worker, worker, reviewer}, func(p *rig.Process) string { return fmt.Sprint(host, ", pid ", p.PID()) })
		same(t, "the processes", got, want)
		r.Run("status", batch.ID+".1").Exits(0).Prints(want...)
	})
}
