package stage

import (
	"testing"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

func TestPartOfAFileIsSentBack(t *testing.T) {
	t.Parallel()
	in := start(tasks.Spec{Task: "Raise the price.", OutputFile: "shop.py"})
	respond(t, in, reply("```python\nPRICE = 5\n# ... rest unchanged\n```"))
	if in.Job.Stage != tasks.StageGenerate {
		t.Fatalf("the job went on to %s", in.Job.Stage)
	}
	holds(t, rework(in).Flaw, "# ... rest unchanged", "the whole of shop.py")
}

func TestALineThatTheWorkerWasShownLeavesNothingOut(t *testing.T) {
	t.Parallel()
	const line = "# ... existing code ..."
	prompted := start(tasks.Spec{Task: "Copy it.", SystemPrompt: line, OutputFile: "a.py"})
	later := start(tasks.Spec{Task: "Copy it.", OutputFile: "a.py"})
	later.StepNames, later.Job.Inputs = []string{"first"}, []loop.Input{{Draft: later.Texts.Add(9, 1, "reply", line)}}
	for _, in := range []Input{prompted, later} {
		respond(t, in, reply("x = 1\n"+line))
		if flaw := in.Job.Newest().Flaw; flaw != "" {
			t.Error(flaw)
		}
	}
}
