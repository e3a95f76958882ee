package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

// hostile retitles the window, clears the screen in two ways, and reverses what follows.
const hostile = "before\x1b]0;title\x07\x1b[2J\u009b2J\u202eafter"

var commandsToATerminal = []string{"\x1b]", "\x07", "\x1b[2J", "\u009b", "\u202e"}

// speakHostile puts the text in every draft, verdict and error.
func speakHostile(_ context.Context, c rig.Call) scripted.Reply {
	switch {
	case c.Tag == "#fails":
		return scripted.Reply{Status: http.StatusRequestEntityTooLarge, Text: hostile}
	case c.Tag == "#pauses":
		return scripted.Reply{Status: http.StatusUnauthorized, Text: hostile}
	case c.WantsVerdict:
		verdict, _ := json.Marshal(tasks.Verdict{Approved: c.Tag != "#poor", Feedback: hostile, ImprovedOutput: hostile})
		return scripted.Reply{Text: string(verdict)}
	}
	return scripted.Reply{Text: hostile}
}

func TestWhatIsShownToAPersonHoldsNoEscapeSequence(t *testing.T) {
	r := parallel(t)
	r.Script(speakHostile)
	specs, err := json.Marshal([]tasks.Spec{
		{Task: "#good" + hostile, Name: hostile}, {Task: "#poor"}, {Task: "#fails"}, {Task: "#checked", Check: "cat output.txt; exit 1"},
	})
	testenv.Must(t, err)
	file := r.WriteFile("tasks.json", string(specs))
	for _, command := range [][]string{
		{"run", "-f", file, "--dry-run"}, {"run", "-f", file}, {"list"}, {"status", "last"},
		{"status", "last.1"}, {"status", "last.2"}, {"status", "last.3"}, {"status", "last.4"},
		{"run", "#poor"}, {"run", "#pauses"}, {"status", "last"}, {"review", "--task", "#poor", file},
	} {
		result := r.Run(command...).Hides(commandsToATerminal...).Hides("\x1b")
		if command[0] == "status" {
			result.Exits(ok)
		}
		if !slices.Equal(command, []string{"status", "last"}) {
			holds(t, result.Stdout, result.Stdout+result.Stderr, "before")
		}
	}
}

func TestAPipeGetsTheOutputByteForByte(t *testing.T) {
	r := parallel(t)
	r.Script(speakHostile)
	same(t, "stdout", r.Run("run", "#good").Exits(ok).Stdout, hostile+"\n")
}
