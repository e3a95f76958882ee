package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

// rowWith takes columns and values in turn.
func rowWith(pairs ...string) (row tasks.Row) {
	for ; len(pairs) > 0; pairs = pairs[2:] {
		row = append(row, tasks.Cell{Column: pairs[0], Value: pairs[1]})
	}
	return row
}

// typed is an approved job whose schema has these properties.
func typed(row tasks.Row, data string, properties ...string) tasks.Job {
	for i, name := range properties {
		properties[i] = fmt.Sprintf("%q: {}", name)
	}
	return tasks.Job{
		State: tasks.Approved, Row: row, FinalOutput: data, Data: json.RawMessage(data),
		OutputSchema: json.RawMessage(`{"properties": {` + strings.Join(properties, ",") + `}}`),
	}
}

func TestTableColumns(t *testing.T) {
	one := rowWith("id", "1")
	done := func(name, output string) tasks.Job {
		return tasks.Job{State: tasks.Completed, Row: one, Name: name, FinalOutput: output}
	}
	for name, c := range map[string]struct {
		batch tasks.Batch
		jobs  []tasks.Job
		want  string
	}{
		"only a success has output": {jobs: []tasks.Job{
			{State: tasks.Completed, Unreviewed: true, Row: one, FinalOutput: "a"},
			{State: tasks.Rejected, Row: one, FinalOutput: "b", Feedback: "Poor."},
			{State: tasks.Failed, Row: one, FinalOutput: "c", Error: "HTTP 400"},
			{State: tasks.Held, Row: one, FinalOutput: "d"},
		}, want: "id,output,state,feedback\n1,a,unreviewed,\n1,,rejected,Poor.\n1,,failed,HTTP 400\n1,,held,\n"},
		"no rows": {
			jobs: []tasks.Job{{State: tasks.Waiting, Name: "Task 1", Task: "Sing."}},
			want: "name,task,output,state,feedback\nTask 1,Sing.,,waiting,\n",
		},
		"a pipeline": {
			batch: tasks.Batch{Steps: []tasks.Step{{Name: "a"}, {Name: "b"}}},
			jobs:  []tasks.Job{done("a", "x"), typed(one, `{"n": 2}`, "n")},
			want:  "id,a.output,a.state,a.feedback,b.n,b.state,b.feedback\n1,x,completed,,2,approved,\n",
		},
		"two tasks for each of two equal rows": {
			batch: tasks.Batch{TasksPerRow: 2},
			jobs:  []tasks.Job{done("title", "a"), done("Task 2", "b"), done("title", "c"), done("Task 4", "d")},
			want:  "id,title.output,title.state,title.feedback,Task 2.output,Task 2.state,Task 2.feedback\n1,a,completed,,b,completed,\n1,c,completed,,d,completed,\n",
		},
		"differing rows and schemas": {
			jobs: []tasks.Job{typed(one, `{"a": null, "z": [1, 2]}`, "z", "a"), typed(rowWith("k", "v"), `{"b": true}`, "b")},
			want: "id,k,z,a,b,state,feedback\n1,,\"[1,2]\",,,approved,\n,v,,,true,approved,\n",
		},
		"what the properties cannot hold": {
			jobs: []tasks.Job{typed(one, `{"a": 1, "x": 2}`, "a"), typed(one, `[3]`, "a"), typed(one, `"text"`)},
			want: "id,a,output,state,feedback\n1,1,\"{\"\"a\"\":1,\"\"x\"\":2}\",approved,\n1,,[3],approved,\n1,,text,approved,\n",
		},
		"names that clash": {
			jobs: []tasks.Job{typed(rowWith("State", "TX", "Title", "old"), `{"title": "new", "feedback": "f"}`, "title", "feedback")},
			want: "State,Title,output.title,output.feedback,job.state,feedback\nTX,old,new,f,approved,\n",
		},
		"other programs' delimiters": {
			jobs: []tasks.Job{typed(rowWith("a;b", "c\t=1"), `{"p": "d;=1+1;e"}`, "p")},
			want: "\"a;b\",p,state,feedback\n\"c\t=1\",\"d;=1+1;e\",approved,\n",
		},
		"formulas": {
			jobs: []tasks.Job{typed(rowWith("=h", "-4"), `{"@p": "=1+1", "n": -1e3}`, "@p", "n")},
			want: "'=h,'@p,n,state,feedback\n-4,'=1+1,-1e3,approved,\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			testenv.Must(t, Table(&out, TableCSV, c.batch, each(c.jobs...)))
			testenv.Same(t, out.String(), "\uFEFF"+c.want)
		})
	}
}

func TestATableFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	folder := t.TempDir()
	file := TableFile(filepath.Join(folder, "t.CSV"))
	testenv.Must(t, os.WriteFile(string(file), []byte("old"), 0o600))
	testenv.Must(t, file.Preflight(false))
	job := typed(rowWith("id", "1"), `{"a": 2}`, "a")
	wantError(t, file.Write(tasks.Batch{}, func(yield func(tasks.Job, error) bool) {
		_ = yield(job, nil) && yield(tasks.Job{}, errors.New("the store is down"))
	}), "the store is down")
	wantFiles(t, folder, map[string]string{"t.CSV": "old"})
	testenv.Must(t, file.Write(tasks.Batch{}, each(job)))
	wantFiles(t, folder, map[string]string{"t.CSV": "\uFEFFid,a,state,feedback\n1,2,approved,\n"})
}

func TestATableTooWideForExcelIsRefused(t *testing.T) {
	var row tasks.Row
	for i := range 16382 {
		row = append(row, tasks.Cell{Column: fmt.Sprint("c", i)})
	}
	submission := tasks.Submission{Tasks: []tasks.Spec{{}}, Rows: each(row)}
	wantError(t, TableFile("t.xlsx").Fits(submission), "16385 columns", "CSV")
	testenv.Must(t, TableFile("t.csv").Fits(submission))
	var out bytes.Buffer
	wantError(t, Table(&out, TableXLSX, tasks.Batch{}, each(tasks.Job{Row: row})), "16385 columns")
	testenv.Same(t, out.Len(), 0)
	testenv.Must(t, Table(io.Discard, TableXLSX, tasks.Batch{}, each(tasks.Job{Row: row[1:]})))
}

func TestAResultWithASchemaIsNamedJSON(t *testing.T) {
	folder := t.TempDir()
	dir, err := NewDir(folder, false, each(Planned{N: 1, JSON: true}, Planned{N: 2, OutputFile: "1.json"}))
	testenv.Must(t, err)
	first := typed(nil, "{}")
	first.ID = "b.1"
	_, err = dir.Write(each(first, tasks.Job{ID: "b.2", State: tasks.Approved, OutputFile: "1.json", FinalOutput: "mine"}))
	testenv.Must(t, err)
	wantFiles(t, folder, map[string]string{"1.json": "{}", "2/1.json": "mine"})
}
