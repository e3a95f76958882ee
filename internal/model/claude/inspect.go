package claude

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// minVersion is the oldest Claude Code that is known to honour every isolation flag.
const minVersion = "2.1.328"

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// Inspect checks the CLI's version and login without calling a model, and says what it found. Do
// not poll it: asking for the login's status can spend its refresh token.
func (m *Model) Inspect(ctx context.Context) (found model.Inspection, _ error) {
	const advice = "Run `claude` by hand to see what it needs"
	run := m.run(ctx, invocation{args: []string{"--version"}})
	version := string(versionNumber.Find(run.stdout.kept))
	switch {
	case ctx.Err() != nil:
		return found, interrupted(ctx, advice, false)
	case run.err != nil:
		return found, m.classifyExit(run)
	case version == "":
		return found, model.Stopf(tasks.ReasonSetup, "%s prints no version. Set REDRAFT_CLAUDE_BIN to the path of Claude Code", m.program.path)
	case slices.Compare(numbers(version), numbers(minVersion)) < 0:
		return found, tooOld("claude is version " + version)
	}

	found.Summary = "Claude Code " + version
	var status struct {
		LoggedIn bool   `json:"loggedIn"`
		Method   string `json:"authMethod"`
	}
	// Like a call, it is to ignore the user's settings, which may hold a key or an apiKeyHelper.
	run = m.run(ctx, invocation{args: []string{"auth", "status"}, env: []string{"CLAUDE_CODE_RESTRICTED=1"}})
	switch err := json.Unmarshal(run.stdout.kept, &status); {
	case ctx.Err() != nil:
		return found, interrupted(ctx, advice, false)
	case err != nil:
		found.Doubt = "its login status could not be read; see what `claude auth status` says"
	case !status.LoggedIn:
		return found, m.notLoggedIn(found.Summary + " is not logged in")
	default:
		found.Summary += ", logged in (" + m.quote(status.Method) + ")"
	}
	if m.config.UseAPI && !m.billsAPI() {
		found.Doubt = "REDRAFT_CLAUDE_AUTH is api, but no API key is set, so calls use this login; set ANTHROPIC_API_KEY"
	}
	return found, nil
}

func numbers(version string) []int {
	var parts []int
	for part := range strings.SplitSeq(version, ".") {
		number, _ := strconv.Atoi(part)
		parts = append(parts, number)
	}
	return parts
}
