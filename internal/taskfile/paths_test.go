package taskfile_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

func TestEachGivesTheTemplateItsColumns(t *testing.T) {
	t.Parallel()
	dir := filepath.Dir(write(t, "a.md", "text"))
	file := writeIn(t, dir, "job.yaml", "each: '*.md'\ntask: '{{stem}} in {{lang}}'\noutput_files: ['{{lang}}/{{path}}']\n")
	in := load(t, taskfile.Options{File: file, Rows: write(t, "rows.csv", "lang\nde\n")})
	testenv.Same(t, len(in.Tasks), 1)
	testenv.Same(t, len(in.Notes), 0)

	mentions(t, refusal(t, taskfile.Options{File: file}), `"a.md"`, `no column is called "lang"`, "line 2")
	mentions(t, refusal(t, taskfile.Options{File: file, Rows: write(t, "rows.csv", "lang,Path\nde,x\n")}), "rows.csv", `"Path", which each gives too`)
	mentions(t, refusal(t, taskfile.Options{File: file, Rows: write(t, "rows.csv", "lang\n..\n")}), "rows.csv line 2", "leaves its folder")
	mentions(t, refusal(t, taskfile.Options{File: writeIn(t, dir, "none.yaml", "task: x\neach: '*.go'\n")}), "none.yaml line 2: each", "matches no file")
}

func TestOnlyATypedPathLeavesTheFolder(t *testing.T) {
	t.Parallel()
	outside := write(t, "guide.md", "guide")
	flags := tasks.Spec{ContextFiles: []string{outside, "-"}}
	in := load(t, taskfile.Options{File: write(t, "job.yaml", "task: x"), Defaults: flags, Stdin: strings.NewReader("piped")})
	testenv.Same(t, in.Texts, map[string]string{outside: "guide", "-": "piped"})

	mentions(t, refusal(t, taskfile.Options{File: write(t, "job.yaml", "task: x\ncontext_files: ['"+outside+"']")}), "leaves")
	mentions(t, refusal(t, taskfile.Options{Task: "x", Defaults: flags, Stdin: strings.NewReader("")}), "stdin, which is empty")
	mentions(t, refusal(t, taskfile.Options{Task: "x", Defaults: flags, Rows: "-"}), "only once")
}

func TestEveryMissingAttachmentIsReportedWithItsLine(t *testing.T) {
	t.Parallel()
	file := write(t, "job.yaml", "task: x\nattachments: '{{photo}}'\n")
	writeIn(t, filepath.Dir(file), "a.png", "")
	rows := write(t, "rows.csv", "Spring range\n\nid,photo\n1,a.png\n2,b.png\n3,\n4,c.png\n")
	mentions(t, refusal(t, taskfile.Options{File: file, Rows: rows}), "rows.csv line 5", `"b.png"`, "rows.csv line 7", `"c.png"`)
}

func TestTypedAttachments(t *testing.T) {
	t.Parallel()
	leaflet := write(t, "leaflet.pdf", "%PDF-1.4\n"+strings.Repeat(" ", 11e6)+"%%EOF")
	file := write(t, "job.yaml", "task: x\nattachments: own.pdf\n")
	in := load(t, taskfile.Options{File: file, Defaults: tasks.Spec{Attachments: []string{leaflet}}})
	mentions(t, strings.Join(in.Notes, "\n"), "its own attachments replace --attach")

	mentions(t, refusal(t, taskfile.Options{Task: "x", Defaults: tasks.Spec{Attachments: []string{leaflet, leaflet}}}), "leaflet.pdf", "20 MB")
}
