package pipeline_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/pipeline"
	"github.com/redraft/redraft/tasks"
)

func step(name string, needs ...string) tasks.Spec {
	return tasks.Spec{Name: name, Needs: append([]string{}, needs...)}
}

var (
	plain    = tasks.Spec{}
	piped    = tasks.Spec{UsePreviousOutput: true}
	critical = tasks.Spec{Critical: true}
	diamond  = []tasks.Spec{step("a"), step("b", "a"), step("c", "a"), step("d", "c", "b")}
)

func build(t *testing.T, steps []tasks.Spec) *pipeline.Graph {
	t.Helper()
	graph, err := pipeline.New(steps)
	if err != nil {
		t.Fatal(err)
	}
	return graph
}

func Example() {
	graph, err := pipeline.New([]tasks.Spec{
		{Name: "schema", Task: "Design the schema."},
		{Name: "api", Task: "Write the API.", Needs: []string{"schema"}},
		{Name: "docs", Task: "Write the docs.", Needs: []string{"schema"}},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(graph.Next([]tasks.State{tasks.Approved, tasks.Waiting, tasks.Waiting}))
	fmt.Println(graph.Next([]tasks.State{tasks.Failed, tasks.Waiting, tasks.Waiting}))
	// Output:
	// [1 2] []
	// [] [{1 0} {2 0}]
}

func TestNewRefuses(t *testing.T) {
	t.Parallel()
	for want, steps := range map[string][]tasks.Spec{
		"step 2: needs: cannot go together":            {plain, {UsePreviousOutput: true, Needs: []string{}}},
		`step 1: needs: "x" is not the name of a step`: {step("a", "x")},
		`"a" is this step itself`:                      {step("a", "a")},
		`"b" is step 2, which comes later`:             {step("a", "b"), step("b")},
		`"a" is listed twice`:                          {step("a"), step("b", "a", "a")},
		`"Step 1" names both step 1 and step 2`:        {plain, step("Step 1"), step("c", "Step 1")},
	} {
		_, err := pipeline.New(steps)
		if fault, ok := errors.AsType[*pipeline.StepError](err); !ok || !strings.Contains(fault.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEdges(t *testing.T) {
	t.Parallel()
	graph := build(t, []tasks.Spec{piped, plain, piped, step("free"), step("join", "free", "Step 3"), plain})
	var after, inputs [][]int
	for i := range 6 {
		after, inputs = append(after, graph.After(i)), append(inputs, graph.Inputs(i))
	}
	for _, diff := range []string{
		cmp.Diff([][]int{nil, {0}, {1}, nil, {3, 2}, {4}}, after),
		cmp.Diff([][]int{nil, nil, {1}, nil, {3, 2}, nil}, inputs),
		cmp.Diff([]int{1, 2, 4}, graph.Rerun([]int{1})),
		cmp.Diff([]int{0, 3, 4}, graph.Rerun([]int{3, 0, 3})),
	} {
		if diff != "" {
			t.Error(diff)
		}
	}
}

func TestNext(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		steps        []tasks.Spec
		states, want string
	}{
		"the first step starts":             {diamond, "waiting waiting waiting waiting", "[0] []"},
		"steps fan out":                     {diamond, "completed waiting waiting waiting", "[1 2] []"},
		"a join waits for a held step":      {diamond, "approved approved held waiting", "[] []"},
		"a rejected output is passed on":    {diamond, "approved approved rejected waiting", "[3] []"},
		"a join is skipped at once":         {diamond, "approved running failed waiting", "[] [{3 2}]"},
		"skips cascade":                     {[]tasks.Spec{plain, piped, piped, plain}, "failed waiting waiting waiting", "[3] [{1 0} {2 1}]"},
		"no step overtakes":                 {[]tasks.Spec{plain, plain, plain}, "running cancelled waiting", "[] []"},
		"none overtakes a new skip":         {[]tasks.Spec{plain, plain, piped, plain}, "running cancelled waiting waiting", "[] [{2 1}]"},
		"a critical step dooms its line":    {[]tasks.Spec{critical, plain, plain, step("free")}, "rejected waiting waiting waiting", "[3] [{1 0} {2 0}]"},
		"doom passes through an ended step": {[]tasks.Spec{critical, plain, plain}, "failed approved waiting", "[] [{2 0}]"},
		"a skipped critical step dooms too": {[]tasks.Spec{plain, {UsePreviousOutput: true, Critical: true}, plain}, "failed waiting waiting", "[] [{1 0} {2 1}]"},
	} {
		var states []tasks.State
		for state := range strings.FieldsSeq(test.states) {
			states = append(states, tasks.State(state))
		}
		if got := fmt.Sprint(build(t, test.steps).Next(states)); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
		if fmt.Sprint(states) != "["+test.states+"]" {
			t.Errorf("%s: the states were changed to %v", name, states)
		}
	}
}
