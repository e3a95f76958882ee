package stage

import (
	"testing"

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
