package echo

import (
	"strings"
	"testing"
)

const prompt = "Answer this ticket:\n\"Café\" <b>can't</b> pay, declined for\ninsufficient funds. What temperature is safe? Try again in 24 hours\n余额 rate limit 错误"

func TestQuotedWordsAreMasked(t *testing.T) {
	t.Parallel()
	for reply, gone := range map[string]string{
		"Rejected " + prompt: "insufficient",
		`{"input":"can't\u003c/b\u003e pay, declined for\ninsufficient funds. What"}`: "insufficient",
		`{"raw":"{\"text\":\"pay, declined for\\ninsufficient funds\"}"}`:             "insufficient",
		`input_value='Answer th...or\ninsufficient funds. Wh'`:                        "insufficient",
		`Bad input: insufficient funds. Wh…`:                                          "insufficient",
		`<p>Blocked &quot;insufficient funds&quot; here</p>`:                          "insufficient",
		`<code>insufficient funds</code>`:                                             "insufficient",
		`blocked /?q=declined%20for%0Ainsufficient%20funds.%20What`:                   "insufficient",
		`near '...at temperature i...'`:                                               "temperature",
		`{"flagged_input":"temperature"}`:                                             "temperature",
		`cannot parse Try again in 24 hours`:                                          "24",
		`got \u4f59\u989d rate limit \u9519\u8bef`:                                    "rate limit",
		`{'input': {'messages': [{'role': 'system'}], 'max_tokens': 5}}`:              "max_tokens",
		`{"input":{"response_format":{"type":"json_schema","json_schema":{}}}}`:       "json_schema",
	} {
		if got := NewFilter(prompt).Mask(reply); strings.Contains(got, gone) {
			t.Errorf("%s: %q is left in %s", reply, gone, got)
		}
	}
}

func TestTheServersOwnWordsStay(t *testing.T) {
	t.Parallel()
	for _, reply := range []string{
		"insufficient funds",
		"your account has insufficient funds. top it up",
		`{"message":"insufficient funds"}`,
		"unsupported parameter: 'temperature' is not supported",
		"this model does not support parameters: {'temperature': 0.5}",
		"rate limit reached. try again in 20 seconds",
	} {
		if got := NewFilter(prompt).Mask(reply); got != reply {
			t.Errorf("%s became %s", reply, got)
		}
	}
}
