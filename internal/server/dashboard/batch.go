package dashboard

import (
	"net/http"
	"slices"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

var batchTemplate = parsePage("batch", "batchactions", "batchreport", "graph", "table")

type batchPage struct {
	tasks.Batch
	Selection selection
	Graph     *graph
	Table     jobTable
	// RefusedBudget is what was typed, if the server did not take it.
	RefusedBudget string
}

// batch reads one page of jobs and one range of steps, however large the batch is.
func (d dashboard) batch(r *http.Request) (page, error) {
	batch, err := d.client.Batch(r.Context(), r.PathValue("batch"))
	if err != nil {
		return page{}, err
	}
	body := batchPage{Batch: batch, RefusedBudget: r.PostForm.Get("budget")}
	if body.Selection, err = selectionOf(batch.ID, r); err != nil {
		return page{}, err
	}
	if body.Table, err = d.table(r.Context(), batch, body.Selection); err != nil {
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

func (b batchPage) Waiting() int { return b.Counts[tasks.Waiting] }

func (b batchPage) Rejected() int { return b.Counts[tasks.Rejected] }

func (b batchPage) Unreviewed() int { return present.Unreviewed(b.Batch) }

func (b batchPage) SpotCheck() []string { return present.SpotCheck(b.Batch) }

func (b batchPage) AfterTrial() bool { return b.ReasonCode == tasks.ReasonTrial }

func (b batchPage) Forecast() string { return present.Forecast(b.Batch, duration) }

// OverBudget reports whether the batch would spend its budget before the end, by the forecast.
func (b batchPage) OverBudget() bool {
	forecast := b.Report.Forecast
	return forecast != nil && forecast.CostUSD != nil && b.Budget > 0 && *forecast.CostUSD > b.Budget
}

// Unjudged counts the jobs that ended with neither a result nor a rejection.
func (b batchPage) Unjudged() int { return b.Ended() - b.Succeeded() - b.Rejected() }

// Interrupted counts the jobs that a plain retry sets going. A skipped one runs only if the step before it does.
func (b batchPage) Interrupted() int { return b.Counts[tasks.Failed] + b.Counts[tasks.Cancelled] }

// WantsResume leaves out a batch that waits only for verdicts, which a resume cannot give.
func (b batchPage) WantsResume() bool {
	return b.State == tasks.BatchPaused && b.ReasonCode != tasks.ReasonApproval
}

// WantsRestart reports whether the batch is paused for a setting, which a resume does not read again.
func (b batchPage) WantsRestart() bool {
	return b.State == tasks.BatchPaused && (b.ReasonCode == tasks.ReasonAuth || b.ReasonCode == tasks.ReasonNoPrice)
}

// Filters are the states that some job is in, and the chosen one even if none is.
func (b batchPage) Filters() []share {
	filters := shares(b.Batch)
	if n := b.Unreviewed(); n > 0 {
		filters = append(filters, share{State: unreviewed, Count: n})
	}
	chosen := b.Selection.State
	if chosen != "" && !slices.ContainsFunc(filters, func(s share) bool { return s.State == chosen }) {
		filters = append(filters, share{State: chosen})
	}
	return filters
}
