package claude

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/model"
)

func TestPause(t *testing.T) {
	t.Parallel()
	const none = -1
	windows := func(short, long float64) string {
		return fmt.Sprintf(`{"unifiedWindows":{"five_hour":{"utilization":%v,"resetsAt":1060},"seven_day":{"utilization":%v,"resetsAt":4600}}}`, short, long)
	}
	for _, c := range []struct {
		info     string
		headroom float64
		want     time.Duration
	}{
		{windows(0.89, 0.1), 0.1, none},
		{windows(0.9, 0.1), 0.1, time.Minute},
		{windows(0.7, 0.1), 0.3, time.Minute},
		{windows(0.95, 0.95), 0.1, time.Hour},
		{windows(0.99, 0.99), 0, none},
		{`{"utilization":0.95,"resetsAt":1060}`, 0.1, time.Minute},
		{`{"utilization":0.95,"resetsAt":900}`, 0.1, none},
		{`{"isUsingOverage":true,"resetsAt":1060}`, 0, time.Minute},
		{`{"isUsingOverage":true}`, 0, 0},
		{`{}`, 0.1, none},
	} {
		var l limits
		if err := json.Unmarshal([]byte(c.info), &l); err != nil {
			t.Fatal(err)
		}
		got := time.Duration(none)
		if pause := l.pause(c.headroom, time.Unix(1000, 0)); pause != nil {
			got = pause.After
		}
		if got != c.want {
			t.Errorf("%s with headroom %v: got %v, want %v", c.info, c.headroom, got, c.want)
		}
	}
}

func TestLimitsReachTheCaller(t *testing.T) {
	t.Parallel()
	event := fmt.Sprintf(`{"type":"rate_limit_event","rate_limit_info":{"isUsingOverage":true,"resetsAt":%d}}`+"\n", time.Now().Add(time.Hour).Unix())
	aboutAnHour := func(e *model.Error) bool {
		return e != nil && e.Class == model.Wait && e.After > 50*time.Minute && e.After <= time.Hour
	}
	key := []string{"ANTHROPIC_API_KEY=k"}
	for _, c := range []struct {
		config Config
		pauses bool
	}{
		{Config{Env: key}, true},
		{Config{UseAPI: true, Env: key}, false},
		{Config{UseAPI: true}, true}, // With no key, the CLI uses the login.
	} {
		reply, err := printing(t, c.config, event+`{"type":"result","stop_reason":"end_turn","result":"done"}`, "", 0).Call(t.Context(), model.Request{})
		if err != nil || reply.Text != "done" || aboutAnHour(reply.Pause) != c.pauses {
			t.Errorf("%+v: got %q, pause %+v, %v", c.config, reply.Text, reply.Pause, err)
		}
	}
	_, err := printing(t, Config{}, event+`{"type":"result","stop_reason":"end_turn","is_error":true,"api_error":"usage_limit_reached"}`, "", 1).Call(t.Context(), model.Request{})
	if got := classified(t, err); !aboutAnHour(got) {
		t.Errorf("at the limit: got %+v", got)
	}
}
