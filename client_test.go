package redraft_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// onBothBackEnds gives test a client whose batches are worked on.
func onBothBackEnds(t *testing.T, test func(*testing.T, *redraft.Client)) {
	for _, backEnd := range []string{"local", "redis"} {
		t.Run(backEnd, func(t *testing.T) {
			t.Parallel()
			config, done := scriptedConfig()
			defer done()
			if backEnd == "redis" {
				config.RedisURL = testenv.Redis(t).URL
			}
			client, err := redraft.Open(t.Context(), config)
			testenv.Must(t, err)
			defer client.Close()

			var fleet sync.WaitGroup
			ctx, stop := context.WithCancel(t.Context())
			defer fleet.Wait()
			defer stop()
			if backEnd == "redis" {
				fleet.Go(func() {
					if err := client.Work(ctx); err != nil {
						t.Error(err)
					}
				})
			}
			test(t, client)
		})
	}
}

func TestManyGoroutinesShareAClient(t *testing.T) {
	onBothBackEnds(t, func(t *testing.T, client *redraft.Client) {
		var group sync.WaitGroup
		for range 25 {
			group.Go(func() {
				if job, err := client.Run(t.Context(), tasks.Spec{Task: "Greet."}); err != nil || !job.Approved || job.Attempts != 2 {
					t.Errorf("got %+v, %v", job, err)
				}
			})
		}
		group.Wait()
	})
}

func TestAHeldJobComesBackWithItsError(t *testing.T) {
	onBothBackEnds(t, func(t *testing.T, client *redraft.Client) {
		job, err := client.Run(t.Context(), tasks.Spec{Task: "x", RequireApproval: true})
		if !errors.Is(err, redraft.ErrNeedsPerson) || job.State != tasks.Held {
			t.Fatalf("got %+v, %v", job, err)
		}
		if err := client.Approve(t.Context(), job.ID, 2); !errors.Is(err, redraft.ErrConflict) {
			t.Errorf("approving an unseen attempt gave %v", err)
		}
		testenv.Must(t, client.Approve(t.Context(), job.ID, 1))
		if batch, err := client.Wait(t.Context(), job.ID, redraft.WaitOptions{}); err != nil || batch.Succeeded() != 1 {
			t.Errorf("got %+v, %v", batch, err)
		}
	})
}

func TestBadInputStoresNothing(t *testing.T) {
	onBothBackEnds(t, func(t *testing.T, client *redraft.Client) {
		one := []tasks.Spec{{Task: "{{a}}"}}
		rows := func(yield func(tasks.Row, error) bool) { yield(tasks.Row{{Column: "b"}}, nil) }
		for want, submission := range map[string]tasks.Submission{
			"no tasks":  {},
			"several":   {Tasks: one, Steps: one},
			"task 3001": {Tasks: append(slices.Repeat(one, 3000), tasks.Spec{})},
			"row 1":     {Tasks: one, Rows: rows},
			"NaN":       {Tasks: []tasks.Spec{{Task: "x", Temperature: new(math.NaN())}}, Rows: rows},
			"budget":    {Tasks: one, Budget: -1},
			"nowhere":   {Steps: []tasks.Spec{{Task: "x", Needs: []string{"nowhere"}}}},
			"gone.txt":  {Tasks: []tasks.Spec{{Task: "x", ContextFiles: []string{"gone.txt"}}}},
		} {
			if _, err := client.Enqueue(t.Context(), submission); !errors.Is(err, redraft.ErrInvalid) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want invalid input that names %q", err, want)
			}
		}
		for batch := range client.List(t.Context(), redraft.ListOptions{}) {
			t.Errorf("%+v was stored", batch)
		}
	})
}

func TestABadRoleIsNamed(t *testing.T) {
	for want, config := range map[string]redraft.Config{
		"worker's concurrency is 100001": {Worker: redraft.Role{Concurrency: 100_001}},
		`worker's model "mini\xa0"`:      {Worker: redraft.Role{Model: "mini\xa0"}},
		"reviewer's RPM is NaN":          {Reviewer: redraft.Role{RPM: math.NaN()}},
		"reviewer's time-out is -1ns":    {Reviewer: redraft.Role{Timeout: -1}},
	} {
		config.Lazy = true
		if _, err := redraft.Open(t.Context(), config); !errors.Is(err, redraft.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want invalid input that says %q", err, want)
		}
	}
}

func TestResultsPageInOrder(t *testing.T) {
	onBothBackEnds(t, func(t *testing.T, client *redraft.Client) {
		specs := slices.Repeat([]tasks.Spec{{Task: "x"}, {Task: "Greet.", MaxRetries: new(0)}}, 130)
		batch, err := client.RunBatch(t.Context(), tasks.Submission{Tasks: specs}, redraft.RunOptions{})
		testenv.Must(t, err)
		var names []string
		for job, err := range client.Results(t.Context(), batch.ID, redraft.Filter{State: tasks.Rejected, After: 10}) {
			testenv.Must(t, err)
			names = append(names, job.Name)
		}
		if len(names) != 125 || names[0] != "Task 12" || names[124] != "Task 260" {
			t.Errorf("got %v", names)
		}
	})
}
