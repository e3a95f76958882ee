package stage

import (
	"maps"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// start returns a job that is about to be drafted.
func start(task tasks.Spec) Input {
	in := Input{N: 1, Job: &loop.Job{}, Task: spec.Resolve(task), Texts: loop.Texts{}}
	in.Job.Release(Rules(in.Task), nil)
	return in
}

// ask returns the request of the job's stage, made from only the texts that the stage says it reads.
func ask(in Input) Request {
	all := in.Texts
	in.Texts = loop.Texts{}
	for _, text := range Reads(in.Job) {
		in.Texts[text.Key] = all[text.Key]
	}
	for _, key := range SharedKeys(in.Job.Stage, in.Task) {
		in.Texts[key] = all[key]
	}
	return Named(in.Job.Stage).Prepare(in)
}

func respond(t *testing.T, in Input, response Response) {
	t.Helper()
	result, err := Named(in.Job.Stage).Apply(in, response)
	if err != nil {
		t.Fatal(err)
	}
	result.Change(in.Job)
	maps.Copy(in.Texts, result.Texts)
}

func reply(text string) Response { return Response{Reply: model.Reply{Text: text}} }

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func TestEachStageHandsItsFindingsToTheNext(t *testing.T) {
	in := start(tasks.Spec{Task: "Add numbers.", OutputFile: "add.py", Check: "pytest", ContextFiles: []string{"guide.md"}})
	in.Texts[loop.ContextKey("guide.md")] = "The house style."
	holds(t, ask(in).Model.Prompt, "Add numbers.", "The house style.")

	respond(t, in, reply("Here:\n```python\nfirst = 1\n```"))
	if got := ask(in).Check.Files["add.py"]; got != "first = 1\n" {
		t.Errorf("the check is given %q", got)
	}
	respond(t, in, Response{Check: tasks.CheckResult{ExitCode: 1, Output: "NameError"}})
	holds(t, ask(in).Model.Prompt, "first = 1", "NameError")

	respond(t, in, reply("second = 2"))
	respond(t, in, Response{Check: tasks.CheckResult{Passed: true}})
	holds(t, ask(in).Model.Prompt, "second = 2", "The house style.")
	respond(t, in, reply(`{"feedback":"It adds nothing.","approved":false}`))
	holds(t, ask(in).Model.Prompt, "second = 2", "It adds nothing.")
}

func TestAReplyThatWasCutOffIsNeitherDraftNorVerdict(t *testing.T) {
	in := start(tasks.Spec{Task: "x"})
	respond(t, in, Response{Reply: model.Reply{Text: "half", Truncated: true}})
	holds(t, ask(in).Model.Prompt, "cut off")

	respond(t, in, reply("whole"))
	cut := Response{Reply: model.Reply{Text: `{"feedback":"","approved":true}`, Truncated: true}}
	if _, err := Named(in.Job.Stage).Apply(in, cut); err == nil {
		t.Error("it was taken for a verdict")
	}
}
