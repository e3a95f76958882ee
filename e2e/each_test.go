package e2e

import (
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/tasks"
)

func TestFilesAreRows(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Staff()
		for _, name := range []string{"docs/intro.md", "docs/guide/setup.md", "docs/.hidden.md", "docs/notes.txt"} {
			r.WriteFile(name, "The text of "+name)
		}
		jobs := runJSON(r, ok, "run", "#{{lang}}-{{stem}}", "--each", "docs/**/*.md", "--rows", r.WriteFile("langs.csv", "lang\nde\npt\n"),
			"--context-file", "{{path}}", "--output-file", "{{lang}}/{{path}}")
		same(t, "files", each(jobs, func(job tasks.Job) string { return job.OutputFile }),
			[]string{"de/docs/guide/setup.md", "pt/docs/guide/setup.md", "de/docs/intro.md", "pt/docs/intro.md"})
		holds(t, "the prompt", r.Drafts("#pt-intro")[0].Prompt, "The text of docs/intro.md")
		lacks(t, "the prompt", r.Drafts("#pt-intro")[0].Prompt, "setup.md")
	})
}

func TestARowCannotNameAFileOutOfBounds(t *testing.T) {
	r := parallel(t)
	r.WriteFile(".secret", "x")
	r.WriteFile("../private", "x")
	for _, value := range []string{"../private", ".secret", "*"} {
		r.Run("run", "x", "--context-file", "{{file}}", "--rows", r.WriteFile("files.csv", "file\n"+value+"\n")).Exits(badInput).Says(value)
	}
	r.Run("run", "x", "--each", "*.nothing").Exits(badInput).Says("matches no file")
	same(t, "calls", len(r.Calls()), 0)
}

func TestAFilledInNameIsNoGlob(t *testing.T) {
	r := parallel(t)
	r.WriteFile("app/[id].ts", "the page\n")
	r.WriteFile("app/i.ts", "another file\n")
	dry := r.Run("run", "Edit it.", "--workspace", "app", "--each", "[id].ts", "--output-files", "{{path}}", "--dry-run").Exits(ok).Prints("the page")
	lacks(t, "the prompt", dry.Stdout, "another file")
}

func TestTextOnStdinIsShownOrWarnedOf(t *testing.T) {
	r := parallel(t).WithInput("The notes.")
	r.Run("run", "Summarise #1").Exits(ok).Says("--context-file -")
	r.Run("run", "Summarise #2", "--context-file", "-").Exits(ok)
	holds(t, "the prompt", r.Drafts("#2")[0].Prompt, "The notes.")
}
