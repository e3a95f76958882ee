package stage

import (
	"encoding/json"
	"testing"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func TestOnlyJSONThatFitsReachesTheCheck(t *testing.T) {
	t.Parallel()
	const schema, fits = `{"required":["size"]}`, `{"size": 1.10}`
	in := start(tasks.Spec{Task: "Measure it.", OutputFile: "size.json", Check: "true", OutputSchema: json.RawMessage(schema)})
	if request := ask(in).Model; string(request.Schema) != schema || !request.UserSchema {
		t.Errorf("the provider is asked for %s", request.Schema)
	}
	respond(t, in, reply(`{"colour": "red"}`))
	holds(t, ask(in).Model.Prompt, schema, "size: is missing")
	respond(t, in, Response{Reply: model.Reply{Text: fits, Truncated: true}})
	holds(t, ask(in).Model.Prompt, "cut off")

	respond(t, in, reply("It is "+fits+"."))
	if got := ask(in).Check.Files["size.json"]; got != fits+"\n" {
		t.Errorf("the check is given %q", got)
	}
	respond(t, in, Response{Check: tasks.CheckResult{Passed: true}})
	holds(t, ask(in).Model.Prompt, schema, fits, "has been validated")
}
