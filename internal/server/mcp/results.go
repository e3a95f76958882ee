package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/tasks"
)

const (
	// pageBytes bounds a page of jobs, and a piece of one job's output.
	pageBytes = 24_000
	// listedBytes bounds each output in a page, so that one long output does not crowd out the rest.
	listedBytes     = 4000
	defaultPageSize = 50
)

type resultsArguments struct {
	ID         string      `json:"id" jsonschema:"A batch's id for a page of its jobs, or a job's (BATCH.N) for more of its output."`
	State      tasks.State `json:"state,omitempty" jsonschema:"With a batch: only the jobs in this state."`
	Unreviewed bool        `json:"unreviewed,omitempty" jsonschema:"With a batch: only the results that a spot check left out."`
	After      int         `json:"after,omitempty" jsonschema:"With a batch: the next_after of the page before."`
	Limit      int         `json:"limit,omitempty" jsonschema:"With a batch: the most jobs in the page. Default 50; fewer come if they are long."`
	Offset     int         `json:"offset,omitempty" jsonschema:"With a job: the next_offset of the piece before."`
	Unapproved bool        `json:"include_unapproved,omitempty" jsonschema:"Also show drafts that were not approved, as unapproved_draft. They are for diagnosis, not for use."`
}

type page struct {
	Batch     string           `json:"batch"`
	State     tasks.BatchState `json:"state"`
	WaitsFor  string           `json:"waits_for,omitempty"`
	Total     int              `json:"total"`
	Jobs      []jobView        `json:"jobs"`
	NextAfter int              `json:"next_after,omitempty"`
	Note      string           `json:"note,omitempty"`
}

func (s *session) results(ctx context.Context, _ *sdk.CallToolRequest, arguments resultsArguments) (any, error) {
	if !present.IsJob(arguments.ID) {
		return s.page(ctx, arguments)
	}
	job, view, err := s.readJob(ctx, arguments.ID)
	if err != nil {
		return nil, err
	}
	if arguments.Offset > len(job.FinalOutput) {
		return nil, fmt.Errorf("offset %d is past the end; the text has %d bytes", arguments.Offset, len(job.FinalOutput))
	}
	return view.withText(job, excerpt{arguments.Offset, pageBytes, arguments.Unapproved}), nil
}

func (s *session) page(ctx context.Context, arguments resultsArguments) (page, error) {
	if arguments.Offset != 0 {
		return page{}, errors.New(`offset is for one job's output; to page through a batch, use "after"`)
	}
	batch, err := s.client.Batch(ctx, arguments.ID)
	if err != nil {
		return page{}, err
	}
	p := page{Batch: batch.ID, State: batch.State, Total: batch.Total, Jobs: []jobView{}}
	if batch.State != tasks.BatchFinished {
		p.Note = sentences("The batch has not finished, so these jobs may still change.", userActionNote(batch))
		p.WaitsFor = shorten(string(batch.Reason), remarkBytes)
	}
	size, last := 0, 0
	for job, err := range s.client.Results(ctx, batch.ID, redraft.Filter{State: arguments.State, Unreviewed: arguments.Unreviewed, After: arguments.After}) {
		if err != nil {
			return page{}, err
		}
		view := viewJob(job).withText(job, excerpt{size: listedBytes, unapproved: arguments.Unapproved})
		size += len(encode(view))
		if n := len(p.Jobs); n == cmp.Or(arguments.Limit, defaultPageSize) || n > 0 && size > pageBytes {
			p.NextAfter = last
			p.Note = sentences(p.Note, fmt.Sprintf("There are more jobs: call results again with after=%d.", p.NextAfter))
			break
		}
		p.Jobs, last = append(p.Jobs, view), present.JobNumber(job.ID)
	}
	return p, nil
}
