package spec

import (
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

// rowsOf lists the names of the rows that point at field i of T.
func rowsOf[T any](table Table[T], i int) (found []string) {
	var v T
	for _, f := range table {
		if reflect.ValueOf(f.Value.In(&v)).Pointer() == reflect.ValueOf(&v).Elem().Field(i).Addr().Pointer() {
			found = append(found, f.Name)
		}
	}
	return found
}

func TestEveryTaskFieldHasOneRow(t *testing.T) {
	t.Parallel()
	fields := reflect.VisibleFields(reflect.TypeFor[tasks.Spec]())
	for i, field := range fields {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if got := rowsOf(TaskFields, i); !slices.Equal(got, []string{name}) {
			t.Errorf("Spec.%s has the rows %q in TaskFields, want one called %q", field.Name, got, name)
		}
	}
	testenv.Same(t, len(TaskFields), len(fields))
}

func TestEveryBatchFieldHasOneRow(t *testing.T) {
	t.Parallel()
	notInFiles := []string{"Tasks", "Stream", "Steps", "Rows", "Dir", "Texts", "Key", "Continue"}
	for i, field := range reflect.VisibleFields(reflect.TypeFor[tasks.Submission]()) {
		got := rowsOf(BatchFields, i)
		if !slices.Contains(notInFiles, field.Name) && (len(got) != 1 || !strings.EqualFold(strings.ReplaceAll(got[0], "_", ""), field.Name)) {
			t.Errorf("Submission.%s has the rows %q in BatchFields, want one of its own name", field.Name, got)
		}
	}
}

func TestTheManualListsEveryField(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/task-files.md")
	testenv.Must(t, err)
	// listed returns the names in backquotes in what the pattern captures.
	listed := func(pattern string) (found []string) {
		part := regexp.MustCompile(pattern).FindStringSubmatch(strings.ReplaceAll(string(page), "\r", ""))
		if part == nil {
			t.Fatalf("the page has nothing that matches %s", pattern)
		}
		firstCells := regexp.MustCompile(`(?m)^(\|[^|]*).*`).ReplaceAllString(part[1], "$1")
		for _, name := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(firstCells, -1) {
			found = append(found, name[1])
		}
		return slices.Sorted(slices.Values(found))
	}
	testenv.Same(t, listed(`(?s)\n\| Field \|(.*?)\n\n`), TaskFields.Names())
	testenv.Same(t, listed(`(?s)\n\| Batch field \|(.*?)\n\n`), BatchFields.Names())
	templated := slices.DeleteFunc(slices.Clone(TaskFields), func(f *Field[tasks.Spec]) bool { return !f.Templated })
	testenv.Same(t, listed("`{{column}}` is replaced in([^.]*)"), templated.Names())
}

func TestAFieldIsRefusedRemotelyUnlessItsRowAllowsIt(t *testing.T) {
	t.Parallel()
	var forgotten Field[tasks.Spec]
	testenv.Same(t, forgotten.Remote.Allows(true), false)
	testenv.Same(t, []bool{WithChecks.Allows(false), WithChecks.Allows(true), Always.Allows(false)}, []bool{false, true, true})
}

func TestOnlyFieldsThatAreSetNeedTheirFeature(t *testing.T) {
	t.Parallel()
	var table Table[tasks.Spec]
	for name, feature := range map[string]string{"task": "", "model": "b", "escalate_to": "b", "review": "a", "context_files": "c"} {
		table = append(table, &Field[tasks.Spec]{Value: TaskFields.Find(name).Value, Feature: feature})
	}
	testenv.Same(t, table.features(&tasks.Spec{Model: "m", EscalateTo: "n", Review: new(false)}), []string{"a", "b"})
	testenv.Same(t, len(table.features(&tasks.Spec{Task: "x", ContextFiles: []string{}})), 0)
	testenv.Same(t, len(Features(Resolve(tasks.Spec{Task: "x", Check: "true"}))), 0)
	testenv.Same(t, Features(tasks.Spec{Attachments: []string{"a.png"}, OutputSchema: []byte("{}")}), []string{"attachments", "output_schema"})
	testenv.Same(t, len(BatchFeatures(tasks.Submission{Name: "x", MaxWorkers: 1, Budget: 1, Priority: "Normal"})), 0)
	testenv.Same(t, BatchFeatures(tasks.Submission{Priority: tasks.PriorityLow}), []string{"priority"})
}
