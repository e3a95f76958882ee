package mcp

import (
	"context"
	"errors"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

// heartbeat is how often progress is repeated, since clients give up on a call that stays silent.
const heartbeat = 5 * time.Second

// wait follows a batch or a job until it ends, needs a person, or the limit passes. None of those is an
// error. The limit starts anew whenever extend says so, and runs on while the store is out of reach.
func (s *session) wait(ctx context.Context, request *sdk.CallToolRequest, id string, limit time.Duration, extend func(tasks.Batch) bool) error {
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	timer := time.AfterFunc(limit, stop)
	defer timer.Stop()
	progress := reporter{request: request}
	_, err := s.client.Wait(waiting, id, redraft.WaitOptions{Progress: func(batch tasks.Batch) {
		progress.report(ctx, batch)
		if extend(batch) {
			timer.Reset(limit)
		}
	}})
	if errors.Is(err, redraft.ErrNeedsPerson) || waiting.Err() != nil {
		return ctx.Err()
	}
	return err
}

// A reporter sends progress notifications for one call, if its client asked for them.
type reporter struct {
	request *sdk.CallToolRequest

	sent   int
	sentAt time.Time
	latest sdk.ProgressNotificationParams
}

func (r *reporter) report(ctx context.Context, batch tasks.Batch) {
	next := sdk.ProgressNotificationParams{
		ProgressToken: r.request.Params.GetProgressToken(),
		Total:         float64(batch.Total),
		Message:       fmt.Sprintf("%d of %d ended", batch.Ended(), batch.Total),
	}
	if batch.Reason != "" {
		next.Message += "; " + string(batch.Reason)
	}
	if next.ProgressToken == nil || next.Message == r.latest.Message && time.Since(r.sentAt) < heartbeat {
		return
	}
	// The protocol wants each value above the last, so a fraction creeps up while no job ends.
	next.Progress = min(float64(batch.Ended())+float64(r.sent)/float64(r.sent+100), next.Total)
	if r.sent > 0 && next.Progress <= r.latest.Progress {
		return
	}
	r.sent, r.sentAt, r.latest = r.sent+1, time.Now(), next
	_ = r.request.Session.NotifyProgress(ctx, &next) // If the client has left, ctx ends the wait.
}
