package export

import (
	"bufio"
	"io"
	"iter"

	"github.com/redraft/redraft/tasks"
)

// A TableFormat is a kind of table, named by its file extension.
type TableFormat string

// The formats of a table.
const (
	TableCSV  TableFormat = "csv"
	TableXLSX TableFormat = "xlsx"
)

// MediaType is the format's Content-Type.
func (f TableFormat) MediaType() string {
	if f == TableXLSX {
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	}
	return "text/csv; charset=utf-8"
}

// Table writes a batch for people, with a line for each input row: the row's own columns, and then the
// output, state and feedback of each of its jobs. Jobs must yield the whole batch, in order.
//
// It reads every job before it writes anything, and memory does not grow with their number.
func Table(w io.Writer, format TableFormat, batch tasks.Batch, jobs iter.Seq2[tasks.Job, error]) error {
	// The columns are known only after the last job, and a running batch would have changed by a second reading.
	spool, err := newSpool()
	if err != nil {
		return err
	}
	defer spool.close()
	layout := newLayout(batch)
	var rowJobs []tasks.Job
	for job, err := range jobs {
		if err != nil {
			return err
		}
		if rowJobs = append(rowJobs, job); len(rowJobs) < len(layout.groups) {
			continue
		}
		if err := spool.add(layout.add(rowJobs)); err != nil {
			return err
		}
		rowJobs = rowJobs[:0]
	}
	if format == TableXLSX {
		return writeWorkbook(w, layout, spool.lines)
	}
	return writeTableCSV(w, layout, spool.lines)
}

func writeTableCSV(w io.Writer, layout *layout, lines iter.Seq2[line, error]) error {
	buffered := bufio.NewWriter(w)
	_, _ = buffered.WriteString("\uFEFF") // Without it, Excel does not read UTF-8. An error comes again at the flush.
	headings := layout.headings()
	record := headerOf(headings)
	if err := writeRecord(buffered, escapeFormulas(record)); err != nil {
		return err
	}
	for line, err := range lines {
		if err != nil {
			return err
		}
		for i, cell := range line.cells(headings) {
			if record[i] = cell.Text; cell.Kind != numberCell {
				record[i] = escapeFormula(cell.Text)
			}
		}
		if err := writeRecord(buffered, record); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
