package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

// defaultSlots is the worker's default concurrency. The benchmark gives the reviewer as many.
const defaultSlots = 16

// A rig is a new, empty installation: a folder, a store, scripted models and a client.
type rig struct {
	cleanup
	bench  *bench
	on     backend
	dir    string
	redis  *redisServer // Nil in local mode.
	models *models
	client *redraft.Client
}

func (b *bench) newRig(ctx context.Context, on backend, s script) (_ *rig, err error) {
	r := &rig{bench: b, on: on}
	defer func() {
		if err != nil {
			r.close()
		}
	}()
	if r.dir, err = os.MkdirTemp(b.dir, "rig-"); err != nil {
		return nil, err
	}
	r.atClose(func() { os.RemoveAll(r.dir) })
	if r.models, err = startModels(s); err != nil {
		return nil, err
	}
	r.atClose(r.models.Close)
	if on == onRedis {
		if err := r.startRedis(ctx); err != nil {
			return nil, err
		}
	}
	r.client, err = redraft.Open(ctx, redraft.Config{
		RedisURL: r.redis.url(), DataDir: r.dataDir(), BaseURL: r.models.URL,
		Worker:   redraft.Role{Model: workerModel, Concurrency: defaultSlots},
		Reviewer: redraft.Role{Model: reviewerModel, Concurrency: defaultSlots},
		Claude:   redraft.Claude{Bin: b.claude},
	})
	if err != nil {
		return nil, err
	}
	r.atClose(func() { r.client.Close() })
	return r, nil
}

func (r *rig) dataDir() string { return filepath.Join(r.dir, "data") }

// environment is all that a child gets.
func (r *rig) environment() []string {
	return []string{
		"PATH=/usr/bin:/bin", "HOME=" + r.dir, "TMPDIR=" + r.dir,
		"REDRAFT_REDIS_URL=" + r.redis.url(), "REDRAFT_DATA_DIR=" + r.dataDir(),
		"REDRAFT_BASE_URL=" + r.models.URL, "REDRAFT_CLAUDE_BIN=" + r.bench.claude,
		"WORKER_MODEL=" + workerModel, "REVIEWER_MODEL=" + reviewerModel,
	}
}

// serve starts a process for each role, "worker" or "reviewer", and returns when all are serving.
func (r *rig) serve(ctx context.Context, slots int, roles ...string) ([]*process, error) {
	var fleet []*process
	for _, role := range roles {
		p, err := r.start(r.bench.redraft, role, "--concurrency", strconv.Itoa(slots))
		if err == nil {
			err = p.await(ctx, "msg=serving")
		}
		if err != nil {
			return nil, err
		}
		fleet = append(fleet, p)
	}
	return fleet, nil
}

// command runs redraft to its end.
func (r *rig) command(ctx context.Context, args ...string) (cost, error) {
	p, err := r.start(r.bench.redraft, args...)
	if err != nil {
		return cost{}, err
	}
	return p.finish(ctx)
}

// complete submits a batch and waits for it. A figure counts only if all the work was done, so a job
// that did not succeed is an error.
func (r *rig) complete(ctx context.Context, submission tasks.Submission) (tasks.Batch, error) {
	batch, err := r.client.Enqueue(ctx, submission)
	if err == nil {
		batch, err = r.client.Wait(ctx, batch.ID, redraft.WaitOptions{})
	}
	if err == nil && batch.Succeeded() != batch.Total {
		err = fmt.Errorf("not every job succeeded: %v", batch.Counts)
	}
	return batch, err
}

// newestBatch finds the batch that a command submitted.
func (r *rig) newestBatch(ctx context.Context) (tasks.Batch, error) {
	for batch, err := range r.client.List(ctx, redraft.ListOptions{}) {
		return batch, err
	}
	return tasks.Batch{}, errors.New("the store holds no batch")
}

// A trial is one batch, served by new processes from a new store.
type trial struct {
	script script
	slots  int
	roles  []string
	batch  tasks.Submission
	// calls is how many the batch needs. Any other number is an error.
	calls int
}

func (b *bench) try(ctx context.Context, on backend, t trial) (traffic, error) {
	r, err := b.newRig(ctx, on, t.script)
	if err != nil {
		return traffic{}, err
	}
	defer r.close()
	if _, err := r.serve(ctx, t.slots, t.roles...); err != nil {
		return traffic{}, err
	}
	if _, err := r.complete(ctx, t.batch); err != nil {
		return traffic{}, err
	}
	return r.models.traffic(), r.models.expect(t.calls)
}
