package dashboard

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/internal/textutil"
	"github.com/redraft/redraft/tasks"
)

const jobsPerPage = 50

// A preview says how much of each job a table shows: so many bytes of a text, and so many columns of a row.
type preview struct{ bytes, columns int }

// A trial is there to be read, and a batch to be skimmed.
var (
	usualPreview = preview{bytes: 320, columns: 4}
	trialPreview = preview{bytes: 4000, columns: 12}
)

// A jobTable is one page of a batch's jobs.
type jobTable struct {
	Rows                  []jobRow
	First, Previous, Next string
}

// A jobRow keeps the start of each text, so a page of large drafts is never in memory at once.
type jobRow struct {
	ID, Name         string
	Number, Attempts int
	State            tasks.State
	Stage            tasks.Stage
	tasks.Usage
	// Input is the job's row, or else its task. Output is its result, in parts if that is typed data, and Remark says why it has none.
	Input, Output []part
	Remark        string
	// Cut marks a result of which more is on the job's page.
	Cut bool
	// Graph is the address of the job's place in a pipeline over several rows, and Row is its row there.
	Graph string
	Row   int
}

// A part is a text, with a label unless it stands alone.
type part struct{ Label, Text string }

func (d dashboard) table(ctx context.Context, batch tasks.Batch, at selection) (jobTable, error) {
	var table jobTable
	if at.From > 1 {
		table.First = at.Jobs(at.State, 1)
	}
	// Results cannot page backwards, so the previous page is known only when no job is filtered out.
	if at.From > 1 && at.State == "" {
		table.Previous = at.Jobs("", at.From-jobsPerPage)
	}
	shown, trial := usualPreview, batch.ReasonCode == tasks.ReasonTrial
	if trial {
		shown = trialPreview
	}
	for job, err := range d.client.Results(ctx, at.batch, at.filter()) {
		if err != nil {
			return table, err
		}
		// The jobs that wait behind a trial begin a page of their own.
		pastTrial := trial && job.State == tasks.Waiting && len(table.Rows) > 0 && table.Rows[0].State != tasks.Waiting
		if len(table.Rows) == jobsPerPage || pastTrial {
			table.Next = at.Jobs(at.State, present.JobNumber(job.ID))
			break
		}
		row := rowOf(job)
		shown.fill(&row, job)
		if job.Step > 0 && batch.Total > len(batch.Steps) {
			place := placeOf(batch, job)
			row.Row, row.Graph = place.row, at.steps(place.row, place.first)
		}
		table.Rows = append(table.Rows, row)
	}
	return table, nil
}

func rowOf(job tasks.Job) jobRow {
	return jobRow{
		ID: job.ID, Name: oneLine(job.Name, 80), Number: present.JobNumber(job.ID), Attempts: job.Attempts,
		State: tasks.State(present.JobState(job)), Stage: job.Stage, Usage: job.Usage,
	}
}

// fill gives a row its job's texts.
func (p preview) fill(row *jobRow, job tasks.Job) {
	switch {
	case len(job.Row) == 0:
		row.Input = []part{{Text: oneLine(job.Task, 120)}}
	case len(job.Row) > 1:
		row.Input, _ = p.parts(slices.DeleteFunc(slices.Clone(job.Row), func(cell tasks.Cell) bool { return cell.Value == "" }))
	case !strings.Contains(job.Name, job.Row[0].Value):
		row.Input, _ = p.parts(tasks.Row{{Value: job.Row[0].Value}})
	}
	if !job.State.Succeeded() && job.State != tasks.Held {
		row.Remark, _ = start(cmp.Or(string(job.Error), job.Feedback), p.bytes)
		return
	}
	var fields tasks.Row
	if json.Unmarshal(job.Data, &fields) != nil || len(fields) == 0 {
		fields = tasks.Row{{Value: present.Output(job)}}
	}
	row.Output, row.Cut = p.parts(fields)
}

// parts shares the preview's bytes among the first cells, and reports whether anything is left out.
func (p preview) parts(cells tasks.Row) (parts []part, cut bool) {
	shown := cells[:min(len(cells), p.columns)]
	for _, cell := range shown {
		text, clipped := start(cell.Value, 2*p.bytes/(len(shown)+1))
		parts, cut = append(parts, part{oneLine(cell.Column, 40), text}), cut || clipped
	}
	return parts, cut || len(shown) < len(cells)
}

// start returns up to so many bytes of a text, and a line for every 40 of them. It shares no memory with the text.
func start(text string, bytes int) (shown string, cut bool) {
	shown, cut = textutil.Clip(strings.TrimSpace(text), bytes)
	if lines, most := strings.Split(shown, "\n"), bytes/40; len(lines) > most {
		shown, cut = strings.Join(lines[:most], "\n"), true
	}
	if cut {
		shown += "…"
	}
	return strings.Clone(textutil.Visible(shown)), cut
}
