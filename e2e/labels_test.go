package e2e

import (
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/tasks"
)

func TestLabelsTellBatchesApart(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		file := r.WriteFile("tasks.yaml", "name: In the file\nlabels: {team: docs, version: 1.10}\ntasks:\n  - task: Write it\n")
		ours := r.Enqueue("-f", file, "--name", "Spring sale", "--label", "team=shop", "--label", "note=a=b, c")
		theirs := r.Enqueue("-f", file)
		same(t, "the labels", r.Batch(ours).Labels, tasks.Labels{"team": "shop", "version": "1.10", "note": "a=b, c"})

		r.Run("status", ours).Exits(0).Prints("Spring sale", "note=a=b, c\n", "team=shop\n")
		r.Run("list", "--label", "version=1.10").Exits(0).Prints(ours, theirs, "team=docs version=1.10")
		r.Run("list", "--label", "version=1.10", "--label", "team=shop").Exits(0).Prints(ours).Hides(theirs)
		r.Run("list", "--label", "team=nobody").Exits(0).Says("No batch has").Hides(ours)

		r.Run("list", "--label", "shop").Exits(2).Says("--label", "write KEY=VALUE")
		r.Run("enqueue", "-f", file, "--label", "a=1", "--label", "a=2").Exits(2).Says("given twice")
		r.Run("enqueue", "-f", file, "--name", strings.Repeat("n", 257)).Exits(2).Says("256 bytes")
		same(t, "batches", len(r.Batches()), 2)
	})
}

func TestAKeySaysWhatItsBatchKeeps(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		id := r.Enqueue("Write it", "--key", "k", "--label", "team=shop")
		r.Run("enqueue", "Write it", "--key", "k", "--label", "team=shop", "--priority", "normal").Exits(0).Prints(id).Hides("keeps its own")
		r.Run("enqueue", "Write it", "--key", "k", "--label", "team=docs", "--name", "New").Exits(0).Prints(id).
			Says("keeps its own labels", "keeps its own name")
		same(t, "the labels", r.Batch(id).Labels, tasks.Labels{"team": "shop"})
	})
}

func TestARunWithNewLabelsGoesOnWithItsBatch(t *testing.T) {
	r := parallel(t)
	file := r.Tasks(3)
	r.Run("run", "-f", file, "--first", "2", "--label", "team=shop", "--label", "phase=trial")
	same(t, "drafts of the trial", len(r.Drafts()), 2)
	r.Run("run", "-f", file, "--label", "phase=all", "--name", "Renamed", "--priority", "high").Exits(0).Says("keeps its own priority")

	batches := r.Batches()
	same(t, "batches and drafts", []int{len(batches), len(r.Drafts())}, []int{1, 3})
	same(t, "the name", batches[0].Name, "Renamed")
	same(t, "the labels", batches[0].Labels, tasks.Labels{"team": "shop", "phase": "all"})
}
