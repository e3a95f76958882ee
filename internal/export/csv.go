package export

import (
	"bufio"
	"io"
	"iter"
	"slices"
	"strconv"

	"github.com/redraft/redraft/tasks"
)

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
	table := bufio.NewWriter(w)
	defer table.Flush()
	if err := writeRecord(table, escapeFormulas(columns.header())); err != nil {
		return err
	}
	for job, err := range jobs {
		if err != nil {
			return err
		}
		if err := writeRecord(table, escapeFormulas(columns.record(job))); err != nil {
			return err
		}
	}
	return table.Flush()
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
