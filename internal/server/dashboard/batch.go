package dashboard

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

const jobsPerPage = 50

var batchTemplate = parsePage("batch")

type batchPage struct {
	tasks.Batch
	Selection selection
	Graph     *graph
	Table     jobTable
}

// batch reads one page of jobs and one range of steps, however large the batch is.
func (d dashboard) batch(r *http.Request) (page, error) {
	batch, err := d.client.Batch(r.Context(), r.PathValue("batch"))
	if err != nil {
		return page{}, err
	}
	body := batchPage{Batch: batch}
	if body.Selection, err = selectionOf(batch.ID, r.URL.Query()); err != nil {
		return page{}, err
	}
	if body.Table, err = d.table(r.Context(), body.Selection); err != nil {
		return page{}, err
	}
	if len(batch.Steps) > 0 {
		if body.Graph, err = d.graph(r.Context(), batch, body.Selection); err != nil {
			return page{}, err
		}
	}
	return page{template: batchTemplate, Title: batch.Name, Live: body.Selection.address(), Busy: !body.Finished(), Body: body}, nil
}

func (b batchPage) Finished() bool { return b.State == tasks.BatchFinished }

func (b batchPage) Held() int { return b.Counts[tasks.Held] }

func (b batchPage) Rejected() int { return b.Counts[tasks.Rejected] }

func (b batchPage) Unreviewed() int { return present.Unreviewed(b.Batch) }

func (b batchPage) SpotCheck() []string { return present.SpotCheck(b.Batch) }

func (b batchPage) AfterTrial() bool { return b.ReasonCode == tasks.ReasonTrial }

func (b batchPage) Forecast() string { return present.Forecast(b.Batch, duration) }

// Unjudged counts the jobs that ended with neither a result nor a rejection.
func (b batchPage) Unjudged() int { return b.Ended() - b.Succeeded() - b.Rejected() }

// WantsResume leaves out a batch that waits only for verdicts, which a resume cannot give.
func (b batchPage) WantsResume() bool {
	return b.State == tasks.BatchPaused && b.ReasonCode != tasks.ReasonApproval
}

// Filters are the states that some job is in, and the chosen one even if none is.
func (b batchPage) Filters() []share {
	filters := shares(b.Batch)
	if chosen := b.Selection.State; chosen != "" && b.Counts[chosen] == 0 {
		filters = append(filters, share{State: chosen})
	}
	return filters
}

type jobTable struct {
	Rows                  []jobRow
	First, Previous, Next string
}

// A jobRow keeps a line of each text, so a page of large drafts is never in memory at once.
type jobRow struct {
	ID, Name, Remark string
	// Cell is the first value in the job's input row. It tells apart jobs that have the same name.
	Cell             string
	Number, Attempts int
	State            string
	Stage            tasks.Stage
	tasks.Usage
}

func (d dashboard) table(ctx context.Context, at selection) (jobTable, error) {
	var table jobTable
	if at.From > 1 {
		table.First = at.Jobs(at.State, 1)
	}
	// Results cannot page backwards, so the previous page is known only when no job is filtered out.
	if at.From > 1 && at.State == "" {
		table.Previous = at.Jobs("", at.From-jobsPerPage)
	}
	for job, err := range d.client.Results(ctx, at.batch, redraft.Filter{State: at.State, After: at.From - 1}) {
		if err != nil {
			return table, err
		}
		if len(table.Rows) == jobsPerPage {
			table.Next = at.Jobs(at.State, present.JobNumber(job.ID))
			break
		}
		table.Rows = append(table.Rows, rowOf(job))
	}
	return table, nil
}

func rowOf(job tasks.Job) jobRow {
	remark := cmp.Or(string(job.Error), job.Feedback)
	if job.State.Succeeded() || job.State == tasks.Held {
		remark = present.Output(job)
	}
	row := jobRow{
		ID: job.ID, Name: oneLine(job.Name, 80), Remark: oneLine(remark, 160),
		Number: present.JobNumber(job.ID), Attempts: job.Attempts, State: present.JobState(job), Stage: job.Stage, Usage: job.Usage,
	}
	if len(job.Row) > 0 && !strings.Contains(job.Name, job.Row[0].Value) {
		row.Cell = oneLine(job.Row[0].Value, 40)
	}
	return row
}
