package engine

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/queue"
	"github.com/redraft/redraft/tasks"
)

const (
	// maxPayload is how much text travels in a task. The rest is read from the store.
	maxPayload = 64 << 10
	// fanOut bounds the store calls that one sweep or delivery makes at once.
	fanOut = 16
)

// deliver sends a task for each job that an update queued. One that fails to go is only late: the
// sweeper finds it missing.
func (e *Engine) deliver(ctx context.Context, t *ledger.Txn, known ledger.Texts) {
	var sends errgroup.Group
	sends.SetLimit(fanOut)
	for _, n := range t.Enqueued() {
		task, err := e.packTask(ctx, t, n, known)
		if IsTransient(err) {
			break // Otherwise a text is damaged, and the process that takes the job fails it.
		}
		sends.Go(func() error { return e.queue.Send(ctx, task) })
	}
	_ = sends.Wait()
}

func taskFor(id ledger.JobID, job *loop.Job) queue.Task {
	return queue.Task{Lane: ledger.RouteOf(job).Lane(), Job: id, Attempt: job.Turn().Attempt, Epoch: job.Epoch}
}

// packTask returns a queued job's task with the texts that its stage consumes. It follows from the
// records alone, so any process can build it again.
func (e *Engine) packTask(ctx context.Context, t *ledger.Txn, n int, known ledger.Texts) (queue.Task, error) {
	job := t.Job(n)
	task := taskFor(ledger.JobID{Batch: t.ID, N: n}, job)
	if e.ledger.Local() {
		return task, nil
	}
	plan, err := e.ledger.Plan(ctx, t.ID)
	if err != nil {
		return task, err
	}
	var keys []string
	room := maxPayload
	for _, text := range append(consumed(job), loop.Text{Key: plan.InputKey(n), To: t.Batch.LargestInput}) {
		if text.Key != "" && text.To <= room {
			keys, room = append(keys, text.Key), room-text.To
		}
	}
	if err := e.ledger.Fetch(ctx, t.ID, known, keys...); err != nil {
		return task, err
	}
	// A draft may be only the start of a long reply, so the sizes are counted again.
	task.Texts, room = ledger.Texts{}, maxPayload
	for _, key := range keys {
		if text := known[key]; len(text) <= room {
			task.Texts[key], room = text, room-len(text)
		}
	}
	return task, nil
}

// consumed lists the drafts and feedback that an active job's stage reads.
func consumed(job *loop.Job) []loop.Text {
	var texts []loop.Text
	if job.Stage != tasks.StageCheck {
		for _, input := range job.Inputs {
			texts = append(texts, input.Draft)
		}
		texts = append(texts, job.Instructions()...)
	}
	last := job.LastWhole()
	if last == nil {
		return texts
	}
	texts = append(texts, last.Draft)
	if job.Stage == tasks.StageGenerate {
		texts = append(texts, last.Remarks()...)
	}
	return texts
}
