package stage

import (
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

func TestAJobThatWasSentBackKeepsWhatChangedSince(t *testing.T) {
	const before, drafted = "1\n2\n3\n4\n5\n", "one\n2\n3\n4\n5\n"
	for name, c := range map[string]struct {
		now, again string
		reverts    bool
	}{
		"repeats over a conflict": {"mine\n2\n3\n4\n5\n", drafted, true},
		"drops a distant edit":    {"1\n2\n3\n4\nmine\n", "uno\n2\n3\n4\n5\n", true},
		"keeps a distant edit":    {"1\n2\n3\n4\nmine\n", "one\n2\n3\n4\nmine\n", false},
		"resolves a conflict":     {"mine\n2\n3\n4\n5\n", "mine, one\n2\n3\n4\n5\n", false},
		"repeats on the same":     {before, drafted, false},
	} {
		t.Run(name, func(t *testing.T) {
			in, err := inProject(t, tasks.Spec{Task: "x", OutputFile: "a.py"}, map[string]string{"a.py": c.now})
			testenv.Must(t, err)
			old := change.Between(map[string]string{"a.py": before}, map[string]string{"a.py": drafted})
			in.Job.Rebase = &loop.Rebase{
				Draft:   in.Texts.Add(1, 0, "draft", drafted),
				Changes: in.Texts.Add(1, 0, "changes", old.Encode()),
				Reason:  in.Texts.Add(1, 0, "left-out", "It conflicts."),
			}
			holds(t, ask(in).Model.Prompt, "-1\n+one\n", "It conflicts.")
			respond(t, in, reply("a.py\n```\n"+c.again+"```"))
			if flaw := in.Job.Newest().Flaw; strings.Contains(flaw, "undoes") != c.reverts {
				t.Fatalf("the flaw is %q", flaw)
			}
			if c.reverts {
				holds(t, ask(in).Model.Prompt, "-1\n+one\n", "It conflicts.", "undoes")
			}
		})
	}
}
