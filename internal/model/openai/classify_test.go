package openai

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func TestFailuresAreClassified(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply canned
		class model.Class
		code  tasks.ReasonCode
		says  string
	}{
		"rate limit":             {failure(429, "rate_limit_exceeded", "Slow down."), model.Wait, tasks.ReasonRateLimit, "Slow down"},
		"bare 429":               {canned{status: 429}, model.Wait, tasks.ReasonRateLimit, "429"},
		"rate limit as 403":      {failure(403, "", "Secondary rate limit hit"), model.Wait, tasks.ReasonRateLimit, ""},
		"quota as a rate limit":  {canned{status: 429, body: `[{"error":{"code":429,"message":"You exceeded your current quota; see billing.","status":"RESOURCE_EXHAUSTED"}}]`}, model.Wait, tasks.ReasonRateLimit, "quota"},
		"empty account as 429":   {canned{status: 429, body: `{"error":{"type":"insufficient_quota","code":"new_code","message":"No."}}`}, model.Stop, tasks.ReasonCredit, "Add credit"},
		"never fits, as 429":     {failure(429, "rate_limit_exceeded", "Request too large for this tier"), model.Fail, "", "Shorten"},
		"spending cap":           {failure(429, "", "The project is past its monthly spending cap."), model.Stop, tasks.ReasonCredit, "raise its limit"},
		"spent prepayment":       {failure(429, "", "Your prepayment credits are depleted."), model.Stop, tasks.ReasonCredit, "Add credit"},
		"no quota at all":        {failure(429, "", "Quota exceeded for requests, limit: 0, model: x. Retry in 9s"), model.Stop, tasks.ReasonCredit, "billing"},
		"some quota":             {failure(429, "", "Quota exceeded for requests, limit: 10, model: x"), model.Wait, tasks.ReasonRateLimit, ""},
		"no room, alone":         {failure(500, "", "Context size has been exceeded."), model.Fail, "", "Shorten"},
		"unknown finish reason":  {completion("half", "tool_calls"), model.Retry, "", "tool_calls"},
		"empty account":          {failure(402, "", "Pay up"), model.Stop, tasks.ReasonCredit, "Add credit"},
		"spending limit as 400":  {failure(400, "", "You have reached your specified API usage limits."), model.Stop, tasks.ReasonCredit, "raise its limit"},
		"closed account as 400":  {failure(400, "", "This organization has been disabled."), model.Stop, tasks.ReasonAuth, "THE_KEY"},
		"temporary 402":          {canned{402, `{"error":{"message":"Wait for calls to settle"}}`, http.Header{"Retry-After": {"9"}}}, model.Wait, tasks.ReasonRateLimit, ""},
		"bad key":                {canned{status: 401, body: "nope"}, model.Stop, tasks.ReasonAuth, "THE_KEY"},
		"bad key as 400":         {canned{status: 400, body: `[{"error":{"code":400,"message":"API key expired."}}]`}, model.Stop, tasks.ReasonAuth, "THE_KEY"},
		"forbidden":              {canned{status: 403, body: `{"detail":"Not for you"}`}, model.Stop, tasks.ReasonAuth, "Not for you"},
		"moderation as 403":      {failure(403, "", "Your input was flagged"), model.Fail, "", ""},
		"unknown model":          {canned{status: 404, body: `{"error":"model 'small' not found"}`}, model.Stop, tasks.ReasonModel, "WORKER_MODEL"},
		"unknown model as 400":   {failure(400, "", "small is not a valid model ID"), model.Stop, tasks.ReasonModel, ""},
		"unknown model as 503":   {failure(503, "model_not_found", "No route"), model.Stop, tasks.ReasonModel, ""},
		"wrong path":             {canned{status: 404, body: "page missing"}, model.Stop, tasks.ReasonSetup, "THE_URL"},
		"too long":               {failure(400, "context_length_exceeded", "Less, please"), model.Fail, "", ""},
		"too long as 413":        {canned{status: 413, body: "<html>"}, model.Fail, "", ""},
		"content filter":         {failure(400, "content_filter", "Filtered"), model.Fail, "", ""},
		"other bad request":      {canned{status: 422, body: `{"detail":[{"msg":"odd"}]}`}, model.Fail, "", "odd"},
		"gateway page":           {canned{status: 502, body: "<html>\n<h1>Bad gateway</h1>"}, model.Retry, "", "<html> <h1>Bad"},
		"server time-out":        {canned{status: 408}, model.Retry, "", ""},
		"error inside 200":       {canned{body: `{"error":{"message":"Upstream broke","code":502}}`}, model.Retry, "", "Upstream broke"},
		"limit inside 200":       {canned{body: `{"error":{"message":"Later","code":429}}`}, model.Wait, tasks.ReasonRateLimit, ""},
		"error inside a choice":  {canned{body: `{"choices":[{"message":{"content":"half"},"finish_reason":"error","error":{"code":502,"message":"Lost"}}]}`}, model.Retry, "", "Lost"},
		"broken off":             {completion("half", "abort"), model.Retry, "", "abort"},
		"error with no finish":   {canned{body: `{"choices":[{"message":{"content":"half"},"error":{"code":502,"message":"Lost"}}]}`}, model.Retry, "", "Lost"},
		"upstream's own error":   {canned{status: 400, body: `{"error":{"message":"Provider error","metadata":{"raw":"prompt is too long"}}}`}, model.Fail, "", "too long"},
		"no choices":             {canned{body: `{"choices":[]}`}, model.Retry, "", "no completion"},
		"empty body":             {canned{}, model.Retry, "", ""},
		"half a draft on limits": {canned{body: `{"choices":[{"message":{"content":"insufficient_quota means`}, model.Retry, "", ""},
		"refusal":                {canned{body: `{"choices":[{"message":{"refusal":"I will not."}}]}`}, model.Fail, "", "I will not"},
		"filtered reply":         {completion("", "content_filter"), model.Fail, "", "content filter"},
		"retired, as 410":        {failure(410, "github_models_retirement", "Gone"), model.Stop, tasks.ReasonSetup, "retired"},
		"retired, as OK":         {canned{body: "OK\n"}, model.Stop, tasks.ReasonSetup, "OPENAI_API_KEY"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := always(t, c.reply)
			_, err := m.Call(t.Context(), model.Request{Prompt: "Hello"})
			got := classified(t, err)
			if got.Class != c.class || got.Code != c.code || !strings.Contains(got.Message, c.says) {
				t.Errorf("got %+v, want %s, %q, saying %q", got, c.class, c.code, c.says)
			}
			if c.code == tasks.ReasonModel && !got.ModelOnly {
				t.Error("an unknown model stops the whole account")
			}
			if sends := len(m.requests()); sends != 1 {
				t.Errorf("sent %d requests", sends)
			}
		})
	}
}

func TestStatedWait(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		header http.Header
		body   string
		want   time.Duration
	}{
		{header: http.Header{"Retry-After": {"6"}}, body: "try again in 1s", want: 6 * time.Second},
		{header: http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"250"}}, want: 250 * time.Millisecond},
		{header: http.Header{"Retry-After": {"Mon, 01 Jan 2001 00:01:30 GMT"}, "Date": {"Mon, 01 Jan 2001 00:00:00 GMT"}}, want: 90 * time.Second},
		{header: http.Header{"Retry-After": {"Mon, 01 Jan 2001 00:00:00 GMT"}}},
		{header: http.Header{"Retry-After": {"-5"}}},
		{header: http.Header{"Retry-After": {"NaN"}}},
		{header: http.Header{"Retry-After": {"1e30"}}, want: maxWait},
		{body: "Limit 500 per min. Please try again in 1.25s.", want: 1250 * time.Millisecond},
		{body: "Try again in 1h2m3s", want: time.Hour + 2*time.Minute + 3*time.Second},
		{body: "Try again in 40ms", want: 40 * time.Millisecond},
		{body: "Please retry after 7200 seconds.", want: 2 * time.Hour},
		{body: "Please wait 2 minutes before retrying", want: 2 * time.Minute},
		{body: `{"details":[{"retryDelay": "31s"}]}`, want: 31 * time.Second},
		{body: `{"metadata":{"headers":{"Retry-After":"45"}}}`, want: 45 * time.Second},
		{header: http.Header{"X-Ratelimit-Reset": {"1009843260000"}, "Date": {"Tue, 01 Jan 2002 00:00:00 GMT"}}, want: time.Minute},
		{header: http.Header{"Date": {"Tue, 01 Jan 2002 00:00:00 GMT"}}, body: `{"headers":{"X-RateLimit-Reset":"1009843260"}}`, want: time.Minute},
		{header: http.Header{"X-Ratelimit-Reset": {"60"}, "X-Ratelimit-Remaining": {"5"}}},
		{body: "Limit 500, used 499. Try again later."},
	} {
		_, err := always(t, canned{429, c.body, c.header}).Call(t.Context(), model.Request{})
		if got := classified(t, err).After; got != c.want {
			t.Errorf("%v %q: got %v, want %v", c.header, c.body, got, c.want)
		}
	}
}

func TestHalfADraftIsNotTakenForTheServersWords(t *testing.T) {
	t.Parallel()
	const half = `{"choices":[{"message":{"content":"Your card is locked. Try again in 24 hours`
	for rest, want := range map[string]time.Duration{
		``:                              0,
		`"},"finish_reason":"abort"}]}`: 0,
		`"},"finish_reason":"error","error":{"code":502}}]}`:                             0,
		`"},"finish_reason":"error","error":{"code":429,"message":"Try again in 2s"}}]}`: 2 * time.Second,
	} {
		_, err := always(t, canned{body: half + rest}).Call(t.Context(), model.Request{})
		if got := classified(t, err); got.After != want || strings.Contains(got.Message, "card") {
			t.Errorf("%s: got %+v", rest, *got)
		}
	}
}

func TestMessagesHoldNoKey(t *testing.T) {
	t.Parallel()
	for _, echo := range []string{testKey, "Bearer " + testKey + ".", "made-up-Zq...", "mad*****w7Xk"} {
		_, err := always(t, failure(401, "", "Wrong key: "+echo)).Call(t.Context(), model.Request{})
		if text := err.Error(); strings.Contains(text, "Zq") || strings.Contains(text, "w7Xk") {
			t.Errorf("the message shows the key: %s", text)
		}
	}
}
