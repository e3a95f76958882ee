package settings

import (
	"slices"
	"strings"
	"testing"
)

func TestClaudeGetsOnlyWhatItsCloudNeeds(t *testing.T) {
	t.Parallel()
	const api, others = "REDRAFT_CLAUDE_AUTH=api ", " AWS_REGION=r CLOUD_ML_REGION=g ANTHROPIC_FOUNDRY_API_KEY=k AWS_OTHER=x AWS_SESSION_TOKEN="
	for _, c := range []struct{ file, environ, passed, note string }{
		{environ: api + "CLAUDE_CODE_USE_BEDROCK=1", passed: "AWS_REGION=r CLAUDE_CODE_USE_BEDROCK=1"},
		{environ: api + "CLAUDE_CODE_USE_VERTEX=true", passed: "CLAUDE_CODE_USE_VERTEX=true CLOUD_ML_REGION=g"},
		{environ: api + "CLAUDE_CODE_USE_BEDROCK=0"},
		{environ: "CLAUDE_CODE_USE_VERTEX=1", note: "not passing CLAUDE_CODE_USE_VERTEX"},
		{file: "CLAUDE_CODE_USE_BEDROCK=1", environ: api, note: "ignoring CLAUDE_CODE_USE_BEDROCK in .env"},
		{
			file: "ANTHROPIC_FOUNDRY_BASE_URL=http://127.0.0.1", environ: api + "CLAUDE_CODE_USE_FOUNDRY=1",
			passed: "ANTHROPIC_FOUNDRY_API_KEY=k CLAUDE_CODE_USE_FOUNDRY=1", note: "ignoring ANTHROPIC_FOUNDRY_BASE_URL in .env",
		},
	} {
		got := mustLoad(t, c.file, strings.Fields(c.environ+others)...)
		if !slices.Equal(got.Models.Claude.Env, strings.Fields(c.passed)) || c.note != "" && !noted(got, c.note) || c.note == "" && len(got.Notes) > 0 {
			t.Errorf("%+v: claude gets %v, and the notes are %q", c, got.Models.Claude.Env, got.Notes)
		}
	}
}
