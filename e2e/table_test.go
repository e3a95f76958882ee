package e2e

import (
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

func TestATableHasALineForEachRow(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Staff()
		file := r.WriteFile("tasks.yaml", "tasks:\n- {name: title, task: '#t{{id}}'}\n- {name: text, task: '#x{{id}}'}\n")
		r.Run("run", "-f", file, "--rows", r.WriteFile("rows.csv", "id\n01\n02\n"), "--no-review", "--table", "run.csv").Exits(ok).Says("run.csv")
		same(t, "the table", strings.Split(r.ReadFile("run.csv"), "\n"), []string{
			"\uFEFFid,title.output,title.state,title.feedback,text.output,text.state,text.feedback",
			"01,draft 1 of #t01,completed,,draft 1 of #x01,completed,",
			"02,draft 1 of #t02,completed,,draft 1 of #x02,completed,", "",
		})
		r.Run("results", r.Batches()[0].ID+".3", "--table", "job.csv").Exits(ok).Hides("final_output")
		same(t, "the table for a job's id", r.ReadFile("job.csv"), r.ReadFile("run.csv"))
	})
}

func TestATrialWritesItsTableAndResumeReplacesIt(t *testing.T) {
	r := parallel(t)
	r.Run("run", "-f", r.Tasks(3), "--first", "1", "--table", "t.csv").Exits(needsPerson)
	same(t, "waiting lines of the trial", strings.Count(r.ReadFile("t.csv"), ",waiting,"), 2)
	r.Run("resume", "last", "--table", "t.csv").Exits(ok)
	same(t, "approved lines", strings.Count(r.ReadFile("t.csv"), ",approved,"), 3)
}

func TestATableThatCannotBeWrittenCostsNothing(t *testing.T) {
	r := parallel(t)
	rows := r.WriteFile("rows.csv", "id\n1\n")
	r.WriteFile("folder.csv/a", "")
	for table, cause := range map[string]string{
		"t.ods": ".xlsx or .csv", "folder.csv": "is a folder", "missing/t.csv": "no folder", "rows.csv/t.csv": "cannot write", "./rows.csv": "replace the input",
	} {
		r.Run("run", "#{{id}}", "--rows", rows, "--table", table).Exits(badInput).Says(cause)
	}
	same(t, "calls", len(r.Calls()), 0)
	same(t, "the rows", r.ReadFile("rows.csv"), "id\n1\n")
}
