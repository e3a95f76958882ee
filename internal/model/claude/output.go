package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
)

// outputTool is the tool through which the CLI takes structured output.
const outputTool = "StructuredOutput"

// The longest schemas that fit every platform's command line, and that of cmd.exe.
const (
	maxSchemaArgument      = 12 << 10
	maxShellSchemaArgument = 4 << 10
)

// takesSchema reports whether a task's schema can be an argument and then a tool's input, which the API
// wants to be a plain object.
func (p program) takesSchema(schema json.RawMessage) bool {
	var root struct {
		Type                string
		AnyOf, OneOf, AllOf json.RawMessage
	}
	if json.Unmarshal(schema, &root) != nil || root.Type != "object" || root.AnyOf != nil || root.OneOf != nil || root.AllOf != nil {
		return false
	}
	size := len(p.jsonArgument(schema))
	return size <= maxShellSchemaArgument || size <= maxSchemaArgument && !p.viaShell()
}

// withoutDraft removes "$schema" from a compact schema, since the CLI refuses all drafts but one. The rest
// keeps its order, which the model follows.
func withoutDraft(schema json.RawMessage) json.RawMessage {
	var root struct {
		Draft json.RawMessage `json:"$schema"`
	}
	if json.Unmarshal(schema, &root) != nil || root.Draft == nil {
		return schema
	}
	member := `"$schema":` + string(root.Draft)
	schema = bytes.ReplaceAll(schema, []byte(member+","), nil)
	return bytes.ReplaceAll(schema, []byte(","+member), nil)
}

// A streamEvent is a piece of the API's own stream, which the CLI passes on if asked.
type streamEvent struct {
	Block struct {
		Name string `json:"name"`
	} `json:"content_block"`
	Delta struct {
		JSON string `json:"partial_json"`
	} `json:"delta"`
}

// addPiece collects structured output as the model wrote it. Everywhere else the CLI has read its numbers
// as floats, which rounds long ones and turns 1.10 into 1.1.
func (t *transcript) addPiece(e streamEvent) {
	if t.schemaRefused {
		return
	}
	if e.Block.Name == outputTool {
		t.streamed = nil
	}
	t.streamed = append(t.streamed, e.Delta.JSON...)
}

// output returns the model's answer to a task with a schema, whether it fits or not.
func (t transcript) output() string {
	r := t.result
	switch {
	case len(t.streamed) > 0:
		return string(t.streamed)
	case !t.schemaRefused && json.Valid([]byte(r.Result)):
		return r.Result
	default:
		return cmp.Or(string(t.submitted), string(r.StructuredOutput), r.Result, t.text())
	}
}

// missedSchema reports whether the run failed only because the CLI did not accept the model's answer.
func (t transcript) missedSchema() bool {
	return t.began && t.cause == "" && strings.HasPrefix(t.result.Subtype, "error_max_")
}

// mayHaveRefusedSchema reports whether the CLI or the API turned the request down before the model began.
func (t transcript) mayHaveRefusedSchema(run *outcome) bool {
	if t.result == nil {
		return !t.began && !run.killed() && len(run.stderr.kept) > 0
	}
	return !t.began && t.result.APIErrorStatus == http.StatusBadRequest
}
