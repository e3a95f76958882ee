package export

import (
	"bytes"
	"encoding/json"

	"github.com/redraft/redraft/internal/schema"
	"github.com/redraft/redraft/tasks"
)

// A layout finds a table's columns as its lines are added.
type layout struct {
	batch tasks.Batch
	// rowColumns are the input rows' own.
	rowColumns columnSet
	// groups has one for each job of a row.
	groups []group
	// widths has the width of the widest cell, by column id.
	widths []int
	lines  int
}

// A columnSet holds column ids by name, in order of first appearance.
type columnSet struct {
	names []string
	ids   map[string]int
}

// A group is the columns that one step or task adds to every line.
type group struct {
	// name is the task's, if that is the same in every row.
	name       string
	properties columnSet
	// fields are output, if some job needs it, and state and feedback.
	fields columnSet
	// schema is that of the latest job, and listed has the names of its properties. They are kept because most jobs
	// share one schema.
	schema json.RawMessage
	listed []string
}

func newLayout(batch tasks.Batch) *layout {
	return &layout{batch: batch, groups: make([]group, max(len(batch.Steps), batch.TasksPerRow, 1))}
}

// column returns the id of a column, which is made if it is new.
func (l *layout) column(set *columnSet, name string) int {
	id, found := set.ids[name]
	if !found {
		if set.ids == nil {
			set.ids = map[string]int{}
		}
		id = len(l.widths)
		set.names, set.ids[name], l.widths = append(set.names, name), id, append(l.widths, 0)
	}
	return id
}

func (l *layout) put(to *line, set *columnSet, name string, c cell) {
	if c.Column = l.column(set, name); c.Text != "" {
		l.widths[c.Column] = max(l.widths[c.Column], textWidth(c.Text))
		to.Cells = append(to.Cells, c)
	}
}

// add makes the line for the jobs of one row.
func (l *layout) add(jobs []tasks.Job) (added line) {
	for _, c := range l.rowOf(jobs) {
		l.put(&added, &l.rowColumns, c.Column, rowCell(c))
	}
	for i, job := range jobs {
		g := &l.groups[i]
		if l.lines == 0 {
			g.name = job.Name
		} else if g.name != job.Name {
			g.name = ""
		}
		l.addOutput(&added, g, job)
		l.put(&added, &g.fields, "state", stateCell(job))
		l.put(&added, &g.fields, "feedback", feedbackCell(job))
		added.Tints = append(added.Tints, tintOf(job))
	}
	l.lines++
	return added
}

// rowOf returns the jobs' row or, in a batch that has no rows, what the line can be recognised by.
func (l *layout) rowOf(jobs []tasks.Job) tasks.Row {
	switch job := jobs[0]; {
	case len(job.Row) > 0:
		return job.Row
	case len(jobs) > 1:
		return tasks.Row{{Column: "name", Value: l.batch.Name}}
	default:
		return tasks.Row{{Column: "name", Value: job.Name}, {Column: "task", Value: job.Task}}
	}
}

// addOutput gives each property of the schema a cell. A result that those cannot hold in full goes whole into "output".
func (l *layout) addOutput(to *line, g *group, job tasks.Job) {
	if !bytes.Equal(g.schema, job.OutputSchema) {
		g.schema, g.listed = job.OutputSchema, propertiesOf(job.OutputSchema)
	}
	var output cell
	var unplaced map[string]json.RawMessage
	if job.State.Succeeded() {
		output.Text = job.FinalOutput
		if data := bytes.TrimSpace(job.Data); len(data) > 0 {
			output = jsonCell(data)
			_ = json.Unmarshal(data, &unplaced) // It stays nil for what is no object.
		}
	}
	for _, name := range g.listed {
		var c cell
		if value, found := unplaced[name]; found {
			c = jsonCell(value)
			delete(unplaced, name)
		}
		l.put(to, &g.properties, name, c)
	}
	placed := output.Text == "" || unplaced != nil && len(unplaced) == 0
	if len(g.listed) == 0 || !placed {
		l.put(to, &g.fields, "output", output)
	}
}

func propertiesOf(outputSchema json.RawMessage) []string {
	compiled, err := schema.Compile(outputSchema)
	if err != nil {
		return nil // The job has no schema, and its result goes into "output".
	}
	return compiled.Outline().Properties()
}
