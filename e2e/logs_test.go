package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
)

func TestLogsAreStructuredNameTheJobAndHoldNoKey(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		const token = "made-up-oauth-token-0123456789"
		r = r.With("CLAUDE_CODE_OAUTH_TOKEN=" + token)
		// Some servers quote the credential in their errors.
		r.Script(func(_ context.Context, c rig.Call) scripted.Reply {
			switch {
			case c.Tag == "#2":
				return scripted.Reply{Status: http.StatusRequestEntityTooLarge, Text: "Too large for " + rig.Key}
			case c.Tag == "#3" && c.WantsVerdict:
				return scripted.Reply{Status: http.StatusUnauthorized, Text: "Expired: " + token}
			}
			return c.Oblige()
		})
		worker, reviewer := r.Serve("worker", "--log-format", "json"), r.Serve("reviewer", "--log-format", "json")
		id := r.Enqueue("-f", r.Tasks(3), "--max-workers", "1")
		r.Run("status", id, "--wait").Exits(needsPerson).Hides(rig.Key, token)
		r.Run("results", id).Exits(ok).Prints("Too large").Hides(rig.Key, token)
		worker.AwaitStderr(id + ".3")
		reviewer.AwaitStderr(id + ".3")

		var calls []string
		log := worker.Stderr() + reviewer.Stderr()
		for line := range strings.Lines(log) {
			var entry struct{ Level, Job, Stage, Outcome string }
			if testenv.Must(t, json.Unmarshal([]byte(line), &entry)); entry.Job != "" {
				calls = append(calls, strings.Join([]string{entry.Level, strings.TrimPrefix(entry.Job, id), entry.Stage, entry.Outcome}, " "))
			}
		}
		holds(t, "the logged calls", strings.Join(calls, "\n"), "INFO .1 generate ok", "WARN .2 generate fail", "INFO .1 review ok", "WARN .3 review stop")
		lacks(t, "the log", log, rig.Key, token, "Write #1", "draft 1")
		for name, content := range files(t, r.DataDir) {
			if strings.Contains(content, rig.Key) || strings.Contains(content, token) {
				t.Errorf("%s holds a credential", name)
			}
		}
	})
}
