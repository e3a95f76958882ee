package stage

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

func edit(in Input, text string) {
	attempt, texts := ReadEdit(in, text)
	in.Job.Edit(attempt, time.Time{})
	maps.Copy(in.Texts, texts)
}

func TestAnEditIsTakenAsWrittenWithTheDraftsLineEnds(t *testing.T) {
	for _, c := range []struct{ draft, text, want string }{
		{"a\nb", "\ufeffc\r\nd\r\n", "c\nd\n"},
		{"a\r\nb", "c\nd", "c\r\nd"},
		{"a", "<think>x</think>\n```\nc\n```", "<think>x</think>\n```\nc\n```"},
	} {
		in := start(tasks.Spec{Task: "x"})
		in.Job.Drafted(loop.Attempt{Draft: in.Texts.Add(1, 1, "draft", c.draft)})
		edit(in, c.text)
		testenv.Same(t, in.draft(), c.want)
	}
}

func TestAnEditThatDoesNotFitTheSchemaIsKeptForMending(t *testing.T) {
	in := start(tasks.Spec{Task: "x", OutputSchema: []byte(`{"type":"object","required":["n"]}`), Review: new(false), RequireApproval: true})
	respond(t, in, reply(`{"n":1}`))
	edit(in, `{"m": 2}`)
	testenv.Same(t, in.Job.State, tasks.Held)
	testenv.Same(t, Editable(in), `{"m": 2}`)

	in.Job.Judge(loop.Verdict{Feedback: in.Texts.Add(1, 2, "person", "Make it two.")})
	in.Job.Release(in.Job.Rules, nil)
	asked := ask(in).Model.Prompt
	if holds(t, asked, "Make it two.", "The person who asked"); strings.Contains(asked, "could not be used") {
		t.Errorf("the worker is blamed for the edit:\n%s", asked)
	}
}

func TestEditsToSeveralFiles(t *testing.T) {
	const readme = "# T\r\n\r\n````sh\r\nmake\r\n````\r\n"
	drafted := map[string]string{"a.py": "one\ntwo\nthree\n", "README.md": readme + "More\r\n"}
	for name, c := range map[string]struct {
		text func(in Input) string
		a    string
	}{
		"unchanged":       {Editable, drafted["a.py"]},
		"whole files":     {func(in Input) string { return strings.Replace(Editable(in), "three", "3", 1) }, "one\ntwo\n3\n"},
		"the draft":       {Input.draft, drafted["a.py"]},
		"its diff edited": {func(in Input) string { return strings.Replace(in.draft(), "+three", "+3", 1) }, "one\ntwo\n3\n"},
		"a diff on top":   {func(Input) string { return "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-one\n+1\n" }, "1\ntwo\nthree\n"},
		"an edit on top":  {func(Input) string { return replace("a.py", "one", "1").Reply.Text }, "1\ntwo\nthree\n"},
	} {
		in, err := inProject(t, tasks.Spec{Task: "x", OutputFiles: []string{"*"}}, map[string]string{"a.py": "one\ntwo\n", "README.md": readme})
		testenv.Must(t, err)
		respond(t, in, reply(fencedFiles(drafted)))
		edit(in, c.text(in))
		want := map[string]string{"a.py": c.a, "README.md": drafted["README.md"]}
		if got := in.changes().Files(); in.Job.State != tasks.Approved || !maps.Equal(got, want) {
			t.Errorf("%s: got %q and the flaw %q", name, got, in.Job.Newest().Flaw)
		}
	}
}

func TestAFileThatIsDeletedFromTheEditLeavesTheChange(t *testing.T) {
	in, err := inProject(t, tasks.Spec{Task: "x", OutputFiles: []string{"*"}}, map[string]string{"a.py": "one\n", "b.py": "two\n"})
	testenv.Must(t, err)
	respond(t, in, reply(fencedFiles(map[string]string{"a.py": "1\n", "b.py": "2\n", "notes.md": "Done.\n"})))
	kept, _, _ := strings.Cut(Editable(in), "**b.py**")
	edit(in, kept)
	testenv.Same(t, in.changes().Files(), map[string]string{"a.py": "1\n"})
}
