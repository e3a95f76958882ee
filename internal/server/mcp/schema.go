package mcp

import (
	"encoding/json"
	"maps"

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

// offered describes the fields that the server accepts, either those only for steps or the others. It
// leaves out what would be refused or have no effect, so that a model is not led to try it.
func offered[T any](table spec.Table[T], allowChecks, stepsOnly bool) fields {
	all := fields{}
	for _, f := range table {
		usable := f.OnlyWith == "" || table.Find(f.OnlyWith).Remote.Allows(allowChecks)
		if usable && f.Remote.Allows(allowChecks) && f.StepsOnly == stepsOnly {
			all[f.Name] = schemaOf(f)
		}
	}
	return all
}

func schemaOf[T any](f *spec.Field[T]) *jsonschema.Schema {
	switch f.Value.In(new(T)).(type) {
	case *string, *tasks.Duration:
		return field("string", f.Help)
	case *bool, **bool:
		return field("boolean", f.Help)
	case *int, **int:
		return field("integer", f.Help)
	case *float64, **float64:
		return field("number", f.Help)
	case *[]string:
		return list(field("string", ""), f.Help)
	case *json.RawMessage:
		return field("object", f.Help)
	case *map[string]string, *tasks.Labels:
		return &jsonschema.Schema{Type: "object", Description: f.Help, AdditionalProperties: field("string", "")}
	}
	panic("mcp: no schema for the kind of " + f.Name)
}

func taskFields(allowChecks bool) fields {
	task := offered(spec.TaskFields, allowChecks, false)
	task["max_retries"].Minimum, task["max_retries"].Maximum = new(0.0), new(float64(spec.MaxRetries))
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
	task := taskFields(allowChecks)
	task["rows"] = rowsSchema("A few rows: the task runs once for each, with {{column}} filled in. The answer is then a page of jobs.")
	return object(task, "", "task")
}

func rowsSchema(description string) *jsonschema.Schema { return list(field("object", ""), description) }

func enqueueSchema(allowChecks bool) *jsonschema.Schema {
	step := bareTaskFields(allowChecks)
	maps.Copy(step, offered(spec.TaskFields, allowChecks, true))
	document := fields{
		"tasks":    list(object(taskFields(allowChecks), "", "task"), "Independent tasks, run in parallel. Give this or steps."),
		"steps":    list(object(step, "", "task"), "A pipeline. Each step is a task, and waits for the one before unless it has needs."),
		"defaults": object(bareTaskFields(allowChecks), "Fields for every task or step that does not set them."),
		"rows":     rowsSchema("The tasks or steps run once for each row, with {{column}} filled in."),
		"key":      field("string", "Makes the call safe to repeat: the same key and tasks return the same batch, and go on with it if it was interrupted."),
	}
	maps.Copy(document, offered(spec.BatchFields, allowChecks, false))
	return object(document, "")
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
