package prompt

import (
	"encoding/json"

	"github.com/redraft/redraft/internal/schema"
)

// outputSchema returns the task's schema as models are shown it, or nil.
func (b Brief) outputSchema() json.RawMessage {
	if len(b.OutputSchema) == 0 {
		return nil
	}
	compiled, err := schema.Compile(b.OutputSchema)
	if err != nil {
		return b.OutputSchema
	}
	return json.RawMessage(compiled.String())
}

// withSchema ends an opening with the task's schema, if it has one. The reviewer is shown it too, since its
// descriptions are part of the task.
func (o opening) withSchema(brief Brief) opening {
	o.add("The result of the task below must be JSON that fits this JSON Schema:", "", string(brief.outputSchema()))
	return o
}

// askForJSON says how to reply. In a workspace, it first shows the file that the JSON will replace.
func (p *page) askForJSON(brief Brief) {
	for _, file := range brief.Writable {
		p.say("Your reply will replace the file %q. As it stands now:", file.Name)
		p.quote("file", file.Text)
	}
	p.say("Reply with one JSON value that fits the schema, and nothing else. Do not repeat the schema.")
}
