package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

const maxWaitSeconds = 600

type statusArguments struct {
	ID          string `json:"id" jsonschema:"A batch's id, or a job's, which is BATCH.N."`
	WaitSeconds int    `json:"wait_seconds,omitempty" jsonschema:"Wait this long, 600 at most, for it to finish or pause. Default 0; 50 suits most clients."`
}

func (s *session) status(ctx context.Context, request *sdk.CallToolRequest, arguments statusArguments) (any, error) {
	if arguments.WaitSeconds > 0 {
		limit := time.Duration(min(arguments.WaitSeconds, maxWaitSeconds)) * time.Second
		if err := s.wait(ctx, request, arguments.ID, limit, func(tasks.Batch) bool { return false }); err != nil {
			return nil, err
		}
	}
	return s.summary(ctx, arguments.ID)
}

type cancelArguments struct {
	ID string `json:"id" jsonschema:"A batch's id, or a job's, which is BATCH.N."`
}

func (s *session) cancel(ctx context.Context, _ *sdk.CallToolRequest, arguments cancelArguments) (any, error) {
	if err := s.client.Cancel(ctx, arguments.ID); err != nil {
		return nil, err
	}
	return s.summary(ctx, arguments.ID)
}

// summary describes a batch or a job, without any draft.
func (s *session) summary(ctx context.Context, id string) (any, error) {
	if !present.IsJob(id) {
		batch, err := s.client.Batch(ctx, id)
		return viewBatch(batch), err
	}
	job, view, err := s.readJob(ctx, id)
	if job.State.Succeeded() {
		view.Note = sentences(view.Note, "Call results with this id for the output.")
	}
	return view, err
}

// A batchView is the part of a batch that a model acts on.
type batchView struct {
	ID              string              `json:"id"`
	Name            string              `json:"name"`
	State           tasks.BatchState    `json:"state"`
	Priority        string              `json:"priority,omitempty"`
	Labels          tasks.Labels        `json:"labels,omitempty"`
	Cancelled       bool                `json:"cancelled,omitempty"`
	Reason          string              `json:"reason,omitempty"`
	ReasonCode      tasks.ReasonCode    `json:"reason_code,omitempty"`
	Total           int                 `json:"total"`
	Counts          map[tasks.State]int `json:"counts"`
	CostUSD         *float64            `json:"cost_usd"`
	SetAsideUSD     float64             `json:"set_aside_usd,omitempty"`
	SubscriptionUSD float64             `json:"subscription_usd,omitempty"`
	Reused          int                 `json:"reused,omitempty"`
	SpotCheck       string              `json:"spot_check,omitempty"`
	Forecast        string              `json:"forecast,omitempty"`
	Advice          []string            `json:"advice,omitempty"`
	Note            string              `json:"note"`
}

func viewBatch(batch tasks.Batch) batchView {
	return batchView{
		ID: batch.ID, Name: batch.Name, State: batch.State, Priority: present.Priority(batch), Labels: batch.Labels, Cancelled: batch.Cancelled,
		Reason: shorten(string(batch.Reason), remarkBytes), ReasonCode: batch.ReasonCode,
		Total: batch.Total, Counts: batch.Counts, CostUSD: batch.CostUSD, SubscriptionUSD: batch.SubscriptionUSD,
		SetAsideUSD: batch.SetAsideUSD, Note: cmp.Or(userActionNote(batch), nextStep(batch)),
		Reused: batch.Report.Reused, SpotCheck: spotCheck(batch), Advice: batch.Report.Advice,
		Forecast: present.Forecast(batch, func(d time.Duration) string { return d.Round(time.Second).String() }),
	}
}

func spotCheck(batch tasks.Batch) string {
	said := present.SpotCheck(batch)
	if present.Unreviewed(batch) > 0 {
		said = append(said, "The user can have the rest reviewed with: "+present.HaveReviewed(batch.ID))
	}
	return strings.Join(said, " ")
}

// userActionNote tells the model to turn to the user, if waiting for the batch would not help. Otherwise it is empty.
func userActionNote(batch tasks.Batch) string {
	switch {
	case batch.ReasonCode == tasks.ReasonTrial:
		return "The trial has ended. Show the user its results and the forecast in status. They can have the rest done with: redraft resume " + batch.ID
	case batch.State == tasks.BatchPaused:
		return "Nothing can move until the user acts, so tell them what it waits for. No work is lost."
	case batch.ReasonCode == tasks.ReasonNoWorker || batch.ReasonCode == tasks.ReasonNoReviewer:
		return "No process is working on it, so tell the user what it waits for."
	}
	return ""
}

func nextStep(batch tasks.Batch) string {
	switch without := batch.Total - batch.Succeeded(); {
	case batch.State != tasks.BatchFinished:
		return "Call status with wait_seconds to wait for the end. Jobs that have ended are in results already."
	case without > 0:
		return fmt.Sprintf("%d of %d jobs have NO RESULT. Call results for the outputs of the rest, and for what went wrong.", without, batch.Total)
	}
	return "Call results for the outputs."
}
