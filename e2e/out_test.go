package e2e

import (
	"io/fs"
	"os"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
)

// files reads every file under a folder.
func files(t *testing.T, folder string) map[string]string {
	t.Helper()
	found, root := map[string]string{}, os.DirFS(folder)
	testenv.Must(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(root, name)
		found[name] = string(content)
		return err
	}))

	return found
}

func TestOutWritesOnlyGoodResults(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(byTag)
		r.Staff()
		file := r.WriteFile("tasks.csv", "task,output_file\n#plain,\n#named,src/a.txt\n#poor,poor.txt\n#twin,b.txt\n#other,b.txt\n")
		r.Run("run", "-f", file, "--out", "out").Exits(unsuccessful).Says("4 files")
		want := map[string]string{
			"1.txt": "draft 1 of #plain", "src/a.txt": "draft 1 of #named", "4/b.txt": "draft 1 of #twin", "5/b.txt": "draft 1 of #other",
		}
		same(t, "the files of run", files(t, r.Path("out")), want)
		r.Run("results", r.Batches()[0].ID, "--out", "again").Exits(ok)
		same(t, "the files of results", files(t, r.Path("again")), want)
	})
}

func TestTheFileIsTheCodeThatWasReviewed(t *testing.T) {
	r := parallel(t)
	r.Script(answer(anyDraft, scripted.Reply{Text: "First:\n```sh\npip install x\n```\nThen:\n```python\nx = 1\n```\nEnjoy!"}))
	job := runJSON(r, ok, "run", "Write #1", "--output-file", "x.py", "--out", "out")[0]
	same(t, "files", files(t, r.Path("out")), map[string]string{"x.py": job.FinalOutput})
	holds(t, "the file", job.FinalOutput, "x = 1")
	lacks(t, "the file and its review", job.FinalOutput+r.Reviews()[0].Prompt, "pip", "Enjoy", "```")
	holds(t, "worker_output", job.WorkerOutput, "pip", "Enjoy")
}

func TestOutReplacesOtherContentOnlyWithForce(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Staff()
		r.WriteFile("out/2.txt", "mine")
		r.Run("run", "-f", r.Tasks(2), "--out", "out").Exits(badInput).Says("2.txt", "--force")
		r.Run("run", "-f", r.Tasks(2), "--out", "out/2.txt").Exits(badInput).Says("2.txt")
		same(t, "calls", len(r.Calls()), 0)
		same(t, "batches", len(r.Batches()), 0)

		r.Run("run", "-f", r.Tasks(2), "--out", "out", "--force").Exits(ok)
		id := r.Batches()[0].ID
		r.Run("results", id, "--out", "out").Exits(ok) // The same content is no conflict.

		r.WriteFile("out/2.txt", "edited")
		testenv.Must(t, os.Remove(r.Path("out/1.txt")))
		r.Run("results", id, "--out", "out").Exits(cannotWork).Says("2.txt", "--force")
		same(t, "files", files(t, r.Path("out")), map[string]string{"1.txt": "draft 1 of #1", "2.txt": "edited"})
		r.Run("results", id, "--out", "out", "--force").Exits(ok)
		same(t, "2.txt", r.ReadFile("out/2.txt"), "draft 1 of #2")
	})
}

func TestOutFollowsNoLinkOutOfItsFolder(t *testing.T) {
	r := parallel(t)
	elsewhere := t.TempDir()
	r.WriteFile("out/keep", "")
	if err := os.Symlink(elsewhere, r.Path("out/src")); err != nil {
		t.Skip(err)
	}
	r.Run("run", "Write #1", "--output-file", "src/a.txt", "--out", "out", "--force").Exits(badInput)
	r.Run("run", "Write #1", "--output-file", "src/a.txt").Exits(ok)
	r.Run("results", "last", "--out", "out", "--force").Exits(cannotWork)
	same(t, "files outside", files(t, elsewhere), map[string]string{})
}

func TestTheSameCommandGoesOnAfterAPauseDespiteItsOwnFiles(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(answer(func(c rig.Call) bool { return c.Tag == "#3" }, badKey))
		r.Staff()
		command := []string{"run", "-f", r.Tasks(3), "--max-workers", "1", "--out", "out"}
		if r.Redis != nil {
			command = append(command, "--key", "nightly") // On Redis only a key names an earlier batch.
		}
		r.Run(command...).Exits(needsPerson)
		same(t, "files at the pause", len(files(t, r.Path("out"))), 2)

		r.Script(nil)
		r.Run(command...).Exits(ok).Says("Resuming")
		same(t, "files", files(t, r.Path("out")), map[string]string{"1.txt": "draft 1 of #1", "2.txt": "draft 1 of #2", "3.txt": "draft 2 of #3"})
		same(t, "batches", len(r.Batches()), 1)
	})
}

func TestResumeLooksAtTheFolderBeforeItPays(t *testing.T) {
	r := parallel(t)
	id := r.Enqueue("Write #1")
	r.Run("resume", id, "--out", r.WriteFile("a-file", "")).Exits(badInput).Says("a-file")
	same(t, "calls", len(r.Calls()), 0)
}
