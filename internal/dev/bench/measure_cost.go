package main

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

// withService gives work a client in local mode, on a new store and a new scripted service.
func (b *bench) withService(ctx context.Context, s *service, work func(*redraft.Client) error) error {
	s.drafts = map[int]int{}
	server := httptest.NewServer(s)
	defer server.Close()
	dir, err := os.MkdirTemp(b.dir, "cost-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	client, err := redraft.Open(ctx, redraft.Config{
		DataDir: dir, BaseURL: server.URL, Claude: redraft.Claude{Bin: b.claude},
		Worker: redraft.Role{Model: listedWorker}, Reviewer: redraft.Role{Model: listedReviewer},
	})
	if err != nil {
		return err
	}
	return errors.Join(work(client), client.Close())
}

// runToSuccess runs a batch, and returns an error unless every job succeeds.
func runToSuccess(ctx context.Context, client *redraft.Client, submission tasks.Submission) (tasks.Batch, error) {
	batch, err := client.RunBatch(ctx, submission, redraft.RunOptions{})
	if err == nil && batch.Succeeded() != batch.Total {
		err = fmt.Errorf("not every job succeeded: %v", batch.Counts)
	}
	return batch, err
}

// calls counts a batch's calls in one stage.
func calls(batch tasks.Batch, stage tasks.Stage) (n int) {
	for _, model := range batch.Report.Models {
		if model.Stage == stage {
			n += model.Calls
		}
	}
	return n
}

// saving compares a batch's cost with the report's estimate for the reviewer's model writing the results itself.
func saving(ctx context.Context, b *bench, _ backend) ([]row, error) {
	const jobs, oneBadIn = 5000, 100
	judge := func(_ string, task, draft int) bool { return draft > 0 || task%oneBadIn != 0 }
	var rows []row
	for _, c := range []struct {
		how       string
		spotCheck float64
	}{{"all reviewed", 0}, {"with a spot check of 5%", 0.05}} {
		err := b.withService(ctx, &service{judge: judge}, func(client *redraft.Client) error {
			batch, err := runToSuccess(ctx, client, tasks.Submission{Tasks: specs(jobs, reviewed), SpotCheck: c.spotCheck})
			if err != nil {
				return err
			}
			spent, alone := batch.CostUSD, batch.Report.ReviewerAloneUSD
			if spent == nil || alone == nil {
				return errors.New("a model has no list price")
			}
			r := newRow("5,000 short drafts, 1% bad, "+c.how, "%.2f of the reviewer writing them ($%.2f against $%.2f, %d reviews)",
				*spent / *alone, *spent, *alone, calls(batch, tasks.StageReview))
			if c.spotCheck > 0 {
				r = r.against("0.25 or less", *spent / *alone <= 0.25)
			}
			rows = append(rows, r)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// caching counts all input that was not read from the cache as at full price, writes included. Its calls
// take time, so that those which start before the cache is warm miss it.
func caching(ctx context.Context, b *bench, _ backend) (rows []row, err error) {
	const jobs, guideTokens = 200, 5000
	guide := filepath.Join(b.dir, "guide.md")
	if err := os.WriteFile(guide, []byte(prose[:guideTokens*bytesPerToken]), 0o600); err != nil {
		return nil, err
	}
	list := specs(jobs, reviewed)
	for i := range list {
		list[i].ContextFiles = []string{guide}
	}
	err = b.withService(ctx, &service{judge: approveAll, callTime: 200 * time.Millisecond}, func(client *redraft.Client) error {
		batch, err := runToSuccess(ctx, client, tasks.Submission{Tasks: list})
		if err != nil {
			return err
		}
		used := batch.Tokens
		share := float64(used.Input-used.Cached) / float64(used.Input)
		rows = append(rows, newRow("Input at full price, for 200 jobs that share a 5,000-token guide", "%.3f (of %d tokens, %d read from the cache and %d written)",
			share, used.Input, used.Cached, used.CacheWrite).against("under a third", share < 1.0/3))
		return nil
	})
	return rows, err
}

// reuse runs a sheet, and then the same sheet with rows added.
func reuse(ctx context.Context, b *bench, _ backend) (rows []row, err error) {
	const old, added = 2000, 50
	err = b.withService(ctx, &service{judge: approveAll}, func(client *redraft.Client) error {
		first, err := runToSuccess(ctx, client, sheet(old))
		if err != nil {
			return err
		}
		longer := sheet(old + added)
		longer.Reuse = first.ID
		second, err := runToSuccess(ctx, client, longer)
		if err != nil {
			return err
		}
		paid := calls(second, tasks.StageGenerate) + calls(second, tasks.StageReview)
		rows = append(rows, newRow("Calls for 2,050 rows, of which 50 are new", "%d", paid).against("100", paid == 2*added))
		return nil
	})
	return rows, err
}

// sheet is one task over a table of count rows.
func sheet(count int) tasks.Submission {
	return tasks.Submission{Tasks: []tasks.Spec{{Task: "{{notes}}"}}, Rows: func(yield func(tasks.Row, error) bool) {
		for n := range count {
			if !yield(tasks.Row{{Column: "notes", Value: taskText(n)}}, nil) {
				return
			}
		}
	}}
}
