package mcp

import (
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

type fields = map[string]*jsonschema.Schema

func field(kind, description string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: kind, Description: description}
}

func list(items *jsonschema.Schema, description string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "array", Items: items, Description: description}
}

func object(properties fields, description string, required ...string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: properties, Description: description, Required: required}
}

// taskFields leaves out what would be refused, so that a model is not led to try it.
func taskFields(allowChecks bool) fields {
	task := fields{
		"task":             field("string", "What to make. Include every fact, example and piece of code that it takes: the worker sees nothing else."),
		"name":             field("string", "A short label, shown in results."),
		"system_prompt":    field("string", "The worker's role and standing rules."),
		"review_criteria":  field("string", "What a draft must meet to be approved. Both models see it; concrete, testable points work best."),
		"max_retries":      field("integer", "Attempts after the first. Default 2."),
		"auto_retry":       field("boolean", "False allows one attempt only."),
		"review":           field("boolean", `False skips the reviewer; the job then ends "completed".`),
		"require_approval": field("boolean", "Hold the draft for the user's own approval. You cannot give it."),
		"model":            field("string", "The worker, as NAME or PROVIDER:NAME. Leave it out unless the user named one."),
		"escalate_to":      field("string", "A stronger model for the last attempt, such as claude:sonnet."),
		"temperature":      field("number", "Usually left out."),
		"max_tokens":       field("integer", "Usually left out: a reply that is cut off fails its attempt."),
		"reasoning_effort": field("string", "Such as low or high, for a model that takes it."),
		"output_file":      field("string", "A relative file name. The output is then the bare code, without fences or prose. No file is written."),
	}
	task["max_retries"].Minimum, task["max_retries"].Maximum = new(0.0), new(float64(spec.MaxRetries))
	if allowChecks {
		task["check"] = field("string", "A shell command that must exit 0 before review. It runs in a sandbox with no network, "+
			"in a folder that holds only files and the draft, as output_file or output.txt. What it prints is the worker's feedback.")
		task["check_timeout"] = field("string", "Such as 90s. Default 60s.")
		task["files"] = field("object", "File name to content, such as tests, for the check. The worker does not see them.")
		task["files"].AdditionalProperties = field("string", "")
	}
	return task
}

// bareTaskFields are for the places that repeat a task's fields, where descriptions would only fill the context.
func bareTaskFields(allowChecks bool) fields {
	task := taskFields(allowChecks)
	for _, schema := range task {
		schema.Description = ""
	}
	return task
}

func runSchema(allowChecks bool) *jsonschema.Schema {
	return object(taskFields(allowChecks), "", "task")
}

func enqueueSchema(allowChecks bool) *jsonschema.Schema {
	step := bareTaskFields(allowChecks)
	step["needs"] = list(field("string", ""), "The earlier steps to wait for, by name; this step receives their outputs. [] starts at once.")
	step["use_previous_output"] = field("boolean", "Receive the output of the step before. Not together with needs.")
	step["critical"] = field("boolean", "Unless this step succeeds, skip all that waits for it.")
	return object(fields{
		"tasks":       list(object(taskFields(allowChecks), "", "task"), "Independent tasks, run in parallel. Give this or steps."),
		"steps":       list(object(step, "", "task"), "A pipeline. Each step is a task, and waits for the one before unless it has needs."),
		"defaults":    object(bareTaskFields(allowChecks), "Fields for every task or step that does not set them."),
		"name":        field("string", "A label for the batch."),
		"budget":      field("number", "The most to spend, in dollars. The batch pauses there."),
		"max_workers": field("integer", "The most jobs at once. Usually left out."),
		"key":         field("string", "Makes the call safe to repeat: the same key and tasks return the same batch, and go on with it if it was interrupted."),
	}, "")
}

func resultsSchema() *jsonschema.Schema {
	schema, err := jsonschema.For[resultsArguments](nil)
	if err != nil {
		panic(err) // It depends on the type alone.
	}
	for _, state := range tasks.States() {
		schema.Properties["state"].Enum = append(schema.Properties["state"].Enum, string(state))
	}
	for _, name := range []string{"after", "limit", "offset"} {
		schema.Properties[name].Minimum = new(0.0)
	}
	return schema
}
