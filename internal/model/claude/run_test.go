package claude

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/model"
)

func TestAResultIsUsedAlthoughTheProcessStays(t *testing.T) {
	t.Parallel()
	m := standIn(t, Config{}, "STAND_IN=linger", `STAND_IN_STDOUT={"type":"result","structured_output":{"approved":true}}`+"\n")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if reply, err := m.Call(ctx, model.Request{Schema: verdictSchema}); err != nil || reply.Text != `{"approved":true}` || ctx.Err() != nil {
		t.Errorf("got %+v, %v; the time-out: %v", reply, err, ctx.Err())
	}
}

func TestOneBadStartIsTriedAgain(t *testing.T) {
	t.Parallel()
	if reply, err := standIn(t, Config{}, "STAND_IN=fail once").Call(t.Context(), model.Request{}); err != nil || reply.Text == "" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestADraftNeedsAStopReasonThatMeansFinished(t *testing.T) {
	t.Parallel()
	for _, reason := range []string{`null`, `"pause_turn"`, `"model_context_window_exceeded"`} {
		stdout := `{"type":"result","result":"Half a","stop_reason":` + reason + `}`
		reply, err := printing(t, Config{}, stdout, "", 0).Call(t.Context(), model.Request{})
		if classified(t, err).Class != model.Retry || reply.Text != "" {
			t.Errorf("%s: got %+v, %v", reason, reply, err)
		}
	}
}

func TestACloudsFailureNamesItAndHidesItsKey(t *testing.T) {
	t.Parallel()
	config := Config{UseAPI: true, Env: []string{"CLAUDE_CODE_USE_BEDROCK=1", "AWS_SECRET_ACCESS_KEY=made-up-secret-1234"}}
	const stdout = `{"type":"result","is_error":true,"api_error_status":401,"result":"Bad made-up-secret-1234"}`
	_, err := printing(t, config, stdout, "", 1).Call(t.Context(), model.Request{})
	if got := classified(t, err).Message; !strings.Contains(got, "Bedrock") || strings.Contains(got, "made-up") {
		t.Errorf("got %s", got)
	}
}
