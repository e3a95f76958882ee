package export

import (
	"iter"

	"github.com/redraft/redraft/tasks"
)

// columns are a batch's fields, and then the columns of its rows in order of first appearance.
type columns struct {
	fields []field
	names  []string
	index  map[string]int
}

func findColumns(fields []field, jobs iter.Seq2[tasks.Job, error]) (columns, error) {
	found := columns{fields: fields, index: map[string]int{}}
	for job, err := range jobs {
		if err != nil {
			return columns{}, err
		}
		for _, cell := range job.Row {
			if _, seen := found.index[cell.Column]; !seen {
				found.index[cell.Column] = len(found.names)
				found.names = append(found.names, cell.Column)
			}
		}
	}
	return found, nil
}

// header gives every column a name of its own. Only a column that clashes is renamed.
func (c columns) header() []string {
	var header []string
	taken := map[string]bool{}
	for _, field := range c.fields {
		header = append(header, field.name)
		taken[field.name] = true
	}
	for i, name := range c.names {
		for taken[escapeFormula(name)] || c.isAnother(name, i) {
			name = "row." + name
		}
		header = append(header, name)
		taken[escapeFormula(name)] = true
	}
	return header
}

func (c columns) isAnother(name string, column int) bool {
	i, found := c.index[name]
	return found && i != column
}

func (c columns) record(job tasks.Job) []string {
	record := make([]string, len(c.fields)+len(c.names))
	for i, field := range c.fields {
		record[i] = field.value(&job)
	}
	for _, cell := range job.Row {
		if i, found := c.index[cell.Column]; found {
			record[len(c.fields)+i] = cell.Value
		}
	}
	return record
}
