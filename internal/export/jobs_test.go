package export

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/tasks"
)

func each[T any](items ...T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

func plainCSV(w io.Writer, jobs iter.Seq2[tasks.Job, error]) error {
	return CSV(w, tasks.Batch{}, jobs)
}

func readCSV(t *testing.T, jobs ...tasks.Job) [][]string {
	t.Helper()
	var out strings.Builder
	if err := plainCSV(&out, each(jobs...)); err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func TestJSONL(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	if err := JSONL(&out, each(tasks.Job{ID: "b.1", FinalOutput: "<a>\n"}, tasks.Job{ID: "b.2"})); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(out.String(), "\n")
	if len(lines) != 3 || !strings.Contains(lines[0], `"<a>\n"`) || !strings.HasPrefix(lines[1], `{"id":"b.2"`) {
		t.Errorf("got %q", lines)
	}
}

func TestCSVAgreesWithJSON(t *testing.T) {
	t.Parallel()
	job := tasks.Job{
		ID: "b.1", Name: "n", State: tasks.Approved, Approved: true, Attempts: 2, FinalOutput: "a,\"b\"\nç", WorkerOutput: "w",
		Feedback: "f", ImprovedOutput: "i", Step: 3, StepName: "s", Task: "t", OutputFile: "o", Error: "e",
		Usage: tasks.Usage{CostUSD: new(0.00004), SubscriptionUSD: 1.5},
	}
	encoded, err := json.Marshal(job)
	if err != nil {
		t.Fatal(err)
	}
	var want tasks.Row
	if err := json.Unmarshal(encoded, &want); err != nil {
		t.Fatal(err)
	}
	records := readCSV(t, job)
	for i, name := range records[0] {
		if !slices.ContainsFunc(want, func(c tasks.Cell) bool { return c.Column == name && c.Value == records[1][i] }) {
			t.Errorf("%s is %q, unlike in %s", name, records[1][i], encoded)
		}
	}
}

func TestCSVKeepsEveryRowColumn(t *testing.T) {
	t.Parallel()
	records := readCSV(t,
		tasks.Job{Row: tasks.Row{{Column: "id", Value: "007"}, {Column: "=sum", Value: "@a"}}},
		tasks.Job{Row: tasks.Row{{Column: "Preço", Value: "-1,5"}, {Column: "row.id", Value: "x"}, {Column: "id", Value: "8"}}})
	for i := range records {
		records[i] = records[i][len(fields):]
	}
	want := [][]string{{"row.row.id", "'=sum", "Preço", "row.id"}, {"007", "'@a", "", ""}, {"8", "", "-1,5", "x"}}
	if diff := cmp.Diff(want, records); diff != "" {
		t.Error(diff)
	}
}

func TestDefuse(t *testing.T) {
	t.Parallel()
	for _, cell := range []string{"=1", "+1", "-1+A1", "- item", "@a", "\ta", "\ra", " \n=1", "\ufeff=1", "＝1", "-1\n"} {
		if got := escapeFormula(cell); got != "'"+cell {
			t.Errorf("%q became %q", cell, got)
		}
	}
	for _, cell := range []string{"", "a=1", "-12.5", "'a", "\xff"} {
		if got := escapeFormula(cell); got != cell {
			t.Errorf("%q became %q", cell, got)
		}
	}
}

func TestErrorsReachTheCaller(t *testing.T) {
	t.Parallel()
	fault := errors.New("fault")
	failing := func(yield func(tasks.Job, error) bool) { yield(tasks.Job{}, fault) }
	reader, closed := io.Pipe()
	reader.CloseWithError(fault)
	for name, write := range map[string]func(io.Writer, iter.Seq2[tasks.Job, error]) error{"JSONL": JSONL, "CSV": plainCSV} {
		if err := write(io.Discard, failing); !errors.Is(err, fault) {
			t.Errorf("%s from a failing store: got %v", name, err)
		}
		if err := write(closed, each(tasks.Job{})); !errors.Is(err, fault) {
			t.Errorf("%s to a closed pipe: got %v", name, err)
		}
	}
}

func TestCSVOfASpotCheckMarksUnreviewedRows(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	row := tasks.Row{{Column: "unreviewed", Value: "mine"}}
	batch := tasks.Batch{Report: tasks.Report{SpotCheck: &tasks.SpotCheck{}}}
	if err := CSV(&out, batch, each(tasks.Job{Unreviewed: true, Row: row}, tasks.Job{Row: row})); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{",subscription_usd,unreviewed,row.unreviewed\n", ",true,mine\n", ",false,mine\n"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is not in %q", want, out.String())
		}
	}
}
