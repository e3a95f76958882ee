package server

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/server/servertest"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

type document struct {
	Paths      map[string]map[string]json.RawMessage
	Components map[string]map[string]json.RawMessage
}

func served(s *site) document { return decode[document](s.do("GET /openapi.json", "").is(200)) }

func (d document) schema(t *testing.T, name string) (schema jsonschema.Schema) {
	t.Helper()
	if err := json.Unmarshal(d.Components["schemas"][name], &schema); err != nil {
		t.Fatalf("schema %s: %v", name, err)
	}
	return schema
}

func TestOpenAPIHasEveryRouteAndParameter(t *testing.T) {
	t.Parallel()
	s := start(t, servertest.New(t, ""))
	doc := served(s)
	got, want := map[string][]string{}, map[string][]string{"GET /healthz": nil}
	for _, route := range routes {
		want[route.method+" "+route.path] = route.query
	}
	for path, operations := range doc.Paths {
		delete(operations, "parameters")
		for method, raw := range operations {
			var operation struct{ Parameters []struct{ Name, In string } }
			testenv.Must(t, json.Unmarshal(raw, &operation))
			var query []string
			for _, parameter := range operation.Parameters {
				if parameter.In == "query" {
					query = append(query, parameter.Name)
				}
			}
			got[strings.ToUpper(method)+" "+path] = query
		}
	}
	testenv.Same(t, got, want)
	testenv.Same(t, slices.Sorted(maps.Keys(got)), slices.Sorted(slices.Values(Routes())))

	for _, ref := range regexp.MustCompile(`"#/components/(\w+)/(\w+)"`).FindAllStringSubmatch(s.do("GET /openapi.json", "").body, -1) {
		if doc.Components[ref[1]][ref[2]] == nil {
			t.Errorf("%s leads nowhere", ref[0])
		}
	}
}

func TestOpenAPIHasEveryField(t *testing.T) {
	t.Parallel()
	doc := served(start(t, servertest.New(t, "")))
	for name, value := range map[string]any{
		"Batch": tasks.Batch{}, "Step": tasks.Step{}, "Process": tasks.Process{}, "Report": tasks.Report{},
		"ModelUsage": tasks.ModelUsage{}, "Job": tasks.Job{}, "Attempt": tasks.Attempt{}, "Verdict": tasks.Verdict{},
		"CheckResult": tasks.CheckResult{}, "Call": tasks.Call{}, "Tokens": tasks.Tokens{}, "SpotCheck": tasks.SpotCheck{}, "Forecast": tasks.Forecast{},
		"Draft": tasks.Draft{}, "Approvals": tasks.Approvals{}, "Refusal": tasks.Refusal{}, "BatchPage": batchPage{}, "Error": failure{},
	} {
		want, err := jsonschema.ForType(reflect.TypeOf(value), nil)
		testenv.Must(t, err)
		got := doc.schema(t, name)
		testenv.Same(t, slices.Sorted(maps.Keys(got.Properties)), slices.Sorted(maps.Keys(want.Properties)))
		testenv.Same(t, got.Required, want.Required)
	}
	var states []tasks.State
	for _, state := range doc.schema(t, "State").Enum {
		states = append(states, tasks.State(state.(string)))
	}
	testenv.Same(t, states, tasks.States())
	codes := doc.schema(t, "Error").Properties["error"].Properties["code"].Enum
	for _, code := range errorCodes {
		testenv.Same(t, slices.Contains(codes, any(code)), true)
	}
}

func remoteNames[T any](table spec.Table[T]) []string {
	return slices.DeleteFunc(table.Names(), func(name string) bool { return table.Find(name).Remote == spec.Refused })
}

func TestOpenAPIHasTheFieldsThatACallerMaySet(t *testing.T) {
	t.Parallel()
	doc := served(start(t, servertest.New(t, "")))
	for name, want := range map[string][]string{
		"Task":     remoteNames(spec.TaskFields),
		"Document": append(remoteNames(spec.BatchFields), "tasks", "steps", "defaults", "rows"),
		"OnlyTask": slices.Concat(remoteNames(spec.TaskFields), remoteNames(spec.BatchFields), []string{"rows"}),
	} {
		got := doc.schema(t, name)
		testenv.Same(t, slices.Sorted(maps.Keys(got.Properties)), slices.Compact(slices.Sorted(slices.Values(want))))
		testenv.Same(t, got.Required, nil) // The defaults have the schema of a task, and need not set task.
	}
}

func TestAnswersFitTheOpenAPISchemas(t *testing.T) {
	t.Parallel()
	rig := servertest.New(t, "")
	s := start(t, rig)
	definitions, err := json.Marshal(served(s).Components["schemas"])
	testenv.Must(t, err)
	fits := func(name, text string) {
		t.Helper()
		var schema jsonschema.Schema
		var value any
		whole := `{"$ref": "#/$defs/` + name + `", "$defs": ` + string(definitions) + `}`
		testenv.Must(t, json.Unmarshal([]byte(strings.ReplaceAll(whole, "components/schemas", "$defs")), &schema))
		testenv.Must(t, json.Unmarshal([]byte(text), &value))
		resolved, err := schema.Resolve(nil)
		testenv.Must(t, err)
		if err := resolved.Validate(value); err != nil {
			t.Errorf("%s: %v\n%s", name, err, text)
		}
	}
	const pipeline = `{"budget": 5, "steps": [{"task": "[case-a]", "name": "A"}, {"task": "[bad]", "needs": [], "critical": true}, {"task": "c"}]}`
	fits("TaskFile", pipeline)
	const onlyTask = `{"task": "About {{x}}", "rows": [{"x": "a"}], "priority": "low", "labels": {"team": "shop"}}`
	fits("TaskFile", onlyTask)
	s.submit(onlyTask)
	id := s.submit(pipeline)
	everything := func() {
		fits("BatchPage", s.do("GET /v1/batches", "").body)
		for line := range strings.Lines(s.do("GET /v1/batches/"+id+"/results", "").body) {
			fits("Job", line)
		}
	}
	everything()
	rig.Work(t)
	s.await(id, tasks.BatchFinished)
	everything()
	fits("Error", s.do("GET /v1/nothing", "").body)
}
