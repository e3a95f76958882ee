package openai

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/model"
)

func closed(property string) string {
	return `{"type":"object","additionalProperties":false,"required":["a"],"properties":{"a":` + property + `}}`
}

func drafting(schema string) model.Request {
	return model.Request{Prompt: "Write.", Schema: json.RawMessage(schema), UserSchema: true}
}

func TestStrictOnlyWhereTheSchemaAllowsIt(t *testing.T) {
	for schema, want := range map[string]bool{
		closed(`{"enum":["oak"]}`):                                true,
		closed(`{"type":["string","null"],"format":"date"}`):      true,
		closed(`{"type":"array","items":{"$ref":"#"}}`):           true,
		closed(`{"anyOf":[` + closed(`{"type":"number"}`) + `]}`): true,
		closed(`{"type":"array","items":{"type":"object"}}`):      false,
		closed(`{"type":"array"}`):                                false,
		closed(`{"type":"string","format":"uri"}`):                false,
		closed(`{"type":"string","not":{"const":""}}`):            false,
		closed(`{"type":"string"},"optional":{"type":"string"}`):  false,
		closed(`{}`):   false,
		closed(`true`): false,
		`{"type":"array","items":` + closed(`{"const":1}`) + `}`: false,
	} {
		if got := allowsStrict(json.RawMessage(schema)); got != want {
			t.Errorf("%s: got %t", schema, got)
		}
	}
}

func TestARefusedSchemaIsRememberedAlone(t *testing.T) {
	const text = " {\"a\": 1.10}\n"
	for name, c := range map[string]struct {
		refusal    canned
		onlyStrict bool
		want       string
	}{
		"strict mode":     {failure(400, "", "'strict' is not supported"), true, "strict schema schema schema strict"},
		"the schema":      {failure(400, "", "Invalid schema for response_format 'output'"), false, "strict schema none none schema strict"},
		"response_format": {failure(400, "", "response_format is unavailable"), false, "strict none none schema strict"},
		"its grammar":     {failure(500, "", "Failed to parse grammar"), false, "strict none none schema strict"},
		"no cause given":  {failure(400, "", "Request contains an invalid argument."), false, "strict none none schema strict"},
	} {
		var asked []string
		m := serve(t, Config{}, func(request sent) canned {
			format, kind := string(request["response_format"]), "schema"
			if format == "" {
				kind = "none"
			} else if strings.Contains(format, `"strict":true`) {
				kind = "strict"
			}
			asked = append(asked, kind)
			if strings.Contains(format, "odd") && (kind == "strict" || !c.onlyStrict) {
				return c.refusal
			}
			return completion(text, "stop")
		})
		odd := drafting(closed(`{"const":"odd"}`))
		for _, request := range []model.Request{odd, odd, {Schema: verdictSchema}, drafting(closed(`{"const":"plain"}`))} {
			if reply, err := m.Call(t.Context(), request); err != nil || request.UserSchema && reply.Text != text {
				t.Errorf("%s: got %q, %v", name, reply.Text, err)
			}
		}
		if got := strings.Join(asked, " "); got != c.want {
			t.Errorf("%s: asked for %q, want %q", name, got, c.want)
		}
	}
}

func TestAReplyWithNoAnswerIsAskedForAgainWithoutTheFormat(t *testing.T) {
	for _, blank := range []string{"\n \n", `<think>{"a":1}</think>`} {
		for _, request := range []model.Request{drafting(`{"type":"object"}`), {Schema: verdictSchema}} {
			m := serve(t, Config{}, func(request sent) canned {
				if request["response_format"] != nil {
					return completion(blank, "stop")
				}
				return completion("{}", "stop")
			})
			if reply, err := m.Call(t.Context(), request); err != nil || reply.Text != "{}" {
				t.Errorf("after %q, got %+v, %v", blank, reply, err)
			}
		}
	}
}
