package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/internal/server/remote"
	"github.com/redraft/redraft/tasks"
)

const (
	// stallLimit is how long run waits through a limit, an outage or an empty fleet before it answers. Those can last
	// hours, and the model can do other work meanwhile.
	stallLimit = 15 * time.Second
	// pausedInterval is how often a paused batch is looked at.
	pausedInterval = time.Second
)

// A runOutcome is a job that is a tool error if it has ended with no result.
type runOutcome struct{ jobView }

func (s *session) run(ctx context.Context, request *sdk.CallToolRequest) (any, error) {
	batch, hasRows, err := s.startOne(ctx, request.Params.Arguments)
	if err != nil {
		return nil, err
	}
	id, noun := batch.ID+".1", "job"
	if hasRows {
		id, noun = batch.ID, "batch"
	}
	err = s.wait(ctx, request, id, stallLimit, func(batch tasks.Batch) bool { return batch.ReasonCode == "" })
	if err != nil {
		s.cancelIfAbandoned(ctx, id)
		return nil, fmt.Errorf("waiting for %s %s: %w", noun, id, err)
	}
	outcome, err := s.readOutcome(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("%s %s is stored, but cannot be read; call status with this id later, and do not run it again: %w", noun, id, err)
	}
	return outcome, nil
}

// readOutcome returns run's answer: a job, or the first page of a batch.
func (s *session) readOutcome(ctx context.Context, id string) (any, error) {
	if !present.IsJob(id) {
		return s.page(ctx, resultsArguments{ID: id})
	}
	job, view, err := s.readJob(ctx, id)
	return runOutcome{view.withText(job, excerpt{size: pageBytes})}, err
}

// startOne starts a batch of the one task that run was given.
func (s *session) startOne(ctx context.Context, arguments json.RawMessage) (batch tasks.Batch, hasRows bool, err error) {
	if err := s.submissions.Acquire(ctx); err != nil {
		return batch, false, err
	}
	defer s.submissions.Release()
	submission, err := remote.Parse(arguments, s.allowChecks)
	if err != nil {
		return batch, false, err
	}
	if len(submission.Tasks) != 1 {
		return batch, false, errors.New("run takes the fields of one task; use enqueue for several, or for steps")
	}
	batch, err = s.start(submission)
	return batch, submission.Rows != nil, err
}

// cancelIfAbandoned cancels the work of a call that the client has cancelled, since nobody has its id and it would go on
// spending. When the whole session ends, its jobs are kept, to be resumed.
func (s *session) cancelIfAbandoned(call context.Context, id string) {
	if errors.Is(context.Cause(call), context.Canceled) && s.life.Err() == nil {
		if err := s.client.Cancel(s.life, id); err != nil {
			s.log.Warn("cannot cancel the job of a withdrawn call", "job", id, "error", err)
		}
	}
}

func (s *session) enqueue(ctx context.Context, request *sdk.CallToolRequest) (any, error) {
	if err := s.submissions.Acquire(ctx); err != nil {
		return nil, err
	}
	defer s.submissions.Release()
	file, key, err := cutKey(request.Params.Arguments)
	if err != nil {
		return nil, err
	}
	submission, err := remote.Parse(file, s.allowChecks)
	if err != nil {
		return nil, err
	}
	submission.Key = key
	batch, err := s.start(submission)
	return viewBatch(batch), err
}

// cutKey splits enqueue's arguments into a task file and the key, which is no part of one.
func cutKey(arguments json.RawMessage) (file []byte, key string, err error) {
	var members map[string]json.RawMessage
	if json.Unmarshal(arguments, &members) != nil || len(members) == 0 {
		return nil, "", errors.New(`enqueue takes an object with "tasks" or "steps"`)
	}
	if members["key"] == nil {
		return arguments, "", nil
	}
	if json.Unmarshal(members["key"], &key) != nil {
		return nil, "", errors.New(`"key" must be a string`)
	}
	delete(members, "key")
	file, err = json.Marshal(members)
	return file, key, err
}

// start returns a batch as soon as it is stored, and works on it for as long as the session lasts.
func (s *session) start(submission tasks.Submission) (tasks.Batch, error) {
	type outcome struct {
		batch tasks.Batch
		err   error
	}
	first := make(chan outcome, 1)
	s.batches.Go(func() {
		started := false
		batch, err := s.client.RunBatch(s.life, submission, redraft.RunOptions{Progress: func(batch tasks.Batch) {
			if !started {
				started = true
				first <- outcome{batch: batch}
			}
		}})
		switch {
		case started:
			s.workAfterPauses(batch.ID, err)
		case batch.ID != "":
			first <- outcome{err: fmt.Errorf("batch %s is stored, but its work could not start: %w", batch.ID, err)}
		default:
			first <- outcome{err: err}
		}
	})
	select {
	case result := <-first:
		return result.batch, result.err
	case <-s.life.Done(): // RunBatch may be draining already, which the call need not sit out.
		return tasks.Batch{}, errors.New("the server is stopping")
	}
}

// workAfterPauses goes back to work on a batch each time that a person unblocks it, as by rejecting a held draft, since
// in local mode nothing else would. err is how the first wait ended.
func (s *session) workAfterPauses(id string, err error) {
	for errors.Is(err, redraft.ErrNeedsPerson) {
		select {
		case <-time.After(pausedInterval):
		case <-s.life.Done():
			return
		}
		switch batch, readErr := s.client.Batch(s.life, id); {
		case errors.Is(readErr, redraft.ErrNotFound):
			return
		case readErr == nil && batch.State != tasks.BatchPaused:
			_, err = s.client.Wait(s.life, id, redraft.WaitOptions{Work: true})
		}
	}
	if err != nil && s.life.Err() == nil {
		s.log.Error("stopped working on a batch", "batch", id, "error", err)
	}
}
