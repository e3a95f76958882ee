// Package export writes a batch's results as JSON Lines, as CSV, as a table for people, or as files in a folder.
package export

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redraft/redraft/tasks"
)

// JSON writes a value as one line, with < and & as they are. The command line, the HTTP API and MCP
// all write theirs this way.
func JSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// JSONL writes one job a line. If jobs fails, the output still ends with a whole line.
func JSONL(w io.Writer, jobs iter.Seq2[tasks.Job, error]) error {
	buffered := bufio.NewWriter(w)
	for job, err := range jobs {
		if err != nil {
			return errors.Join(err, buffered.Flush())
		}
		if err := JSON(buffered, job); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// CSV writes a header and one job a record: the job's fields under their JSON names, then the
// columns of its row. A column that has a field's name gets the prefix "row.". Only a batch with a
// spot check has the field "unreviewed", so the columns of any other stay where scripts expect them.
//
// Rows may differ in their columns, so it ranges over jobs twice.
func CSV(w io.Writer, batch tasks.Batch, jobs iter.Seq2[tasks.Job, error]) error {
	columns, err := findColumns(fieldsOf(batch), jobs)
	if err != nil {
		return err
	}
	table := csv.NewWriter(w)
	defer table.Flush()
	if err := table.Write(asText(columns.header())); err != nil {
		return err
	}
	for job, err := range jobs {
		if err != nil {
			return err
		}
		if err := table.Write(asText(columns.record(job))); err != nil {
			return err
		}
	}
	table.Flush()
	return table.Error()
}

// A field is one of the CSV's own columns.
type field struct {
	name  string
	value func(*tasks.Job) string
}

func fieldsOf(batch tasks.Batch) []field {
	if batch.Report.SpotCheck == nil {
		return fields
	}
	return append(slices.Clip(fields), field{"unreviewed", func(j *tasks.Job) string { return strconv.FormatBool(j.Unreviewed) }})
}

// fields are those of every batch. Scripts may count on their order.
var fields = []field{
	{"id", func(j *tasks.Job) string { return j.ID }},
	{"name", func(j *tasks.Job) string { return j.Name }},
	{"state", func(j *tasks.Job) string { return string(j.State) }},
	{"approved", func(j *tasks.Job) string { return strconv.FormatBool(j.Approved) }},
	{"attempts", func(j *tasks.Job) string { return strconv.Itoa(j.Attempts) }},
	{"final_output", func(j *tasks.Job) string { return j.FinalOutput }},
	{"worker_output", func(j *tasks.Job) string { return j.WorkerOutput }},
	{"feedback", func(j *tasks.Job) string { return j.Feedback }},
	{"improved_output", func(j *tasks.Job) string { return string(j.ImprovedOutput) }},
	{"step", func(j *tasks.Job) string { return step(j.Step) }},
	{"step_name", func(j *tasks.Job) string { return j.StepName }},
	{"task", func(j *tasks.Job) string { return j.Task }},
	{"output_file", func(j *tasks.Job) string { return j.OutputFile }},
	{"error", func(j *tasks.Job) string { return string(j.Error) }},
	{"cost_usd", func(j *tasks.Job) string { return dollars(j.CostUSD) }},
	{"subscription_usd", func(j *tasks.Job) string { return dollars(&j.SubscriptionUSD) }},
}

func step(number int) string {
	if number == 0 {
		return ""
	}
	return strconv.Itoa(number)
}

func dollars(amount *float64) string {
	if amount == nil {
		return ""
	}
	return strconv.FormatFloat(*amount, 'f', -1, 64)
}

// asText applies defuse to every cell, in place.
func asText(cells []string) []string {
	for i, cell := range cells {
		cells[i] = defuse(cell)
	}
	return cells
}

var negativeNumber = regexp.MustCompile(`\A-\d+([.,]\d+)?\z`)

// defuse puts an apostrophe before a cell that a spreadsheet would take for a formula. Some trim
// a cell first, and some accept the full-width signs. A negative number stays a number.
func defuse(cell string) string {
	visible := strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	isFormula := startsWithAny(visible, "=+-@＝＋－＠") || startsWithAny(cell, "\t\r")
	if isFormula && !negativeNumber.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

func startsWithAny(text, characters string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune(characters, first)
}
