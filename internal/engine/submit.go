package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/intake"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/stage"
	"github.com/redraft/redraft/tasks"
)

// Submit stores all of a batch or none of it, and releases its first jobs. A new batch is stored only if
// confirm agrees.
func (e *Engine) Submit(ctx context.Context, s tasks.Submission, confirm func(ledger.Demand) error) (id string, existing bool, err error) {
	in, err := intake.New(s)
	if err != nil {
		return "", false, err
	}
	staging, err := e.ledger.Stage(ctx, in.Plan)
	if err != nil {
		return "", false, err
	}
	defer func() {
		if err != nil || existing {
			_ = staging.Discard(context.WithoutCancel(ctx)) // Otherwise the sweeper will.
		}
	}()

	stager := stager{staging: staging, plan: in.Plan, dir: s.Dir, digest: sha256.New(), sizes: map[string]int{}}
	batch, err := stager.stage(ctx, in)
	if err != nil {
		return "", false, err
	}
	batch.Name, batch.Key = cmp.Or(s.Name, batch.Name), s.Key
	batch.MaxWorkers, batch.Budget = s.MaxWorkers, loop.Dollars(s.Budget)
	// An interrupt must not leave the caller unsure whether there is a batch.
	id, existing, err = staging.Publish(context.WithoutCancel(ctx), batch, s.Continue, func() error {
		return cmp.Or(confirm(batch.Demand), ctx.Err())
	})
	if err != nil {
		return "", false, err
	}
	if existing && s.Key == "" {
		return id, true, e.Resume(ctx, id, Limits{s.Budget, s.MaxWorkers})
	}
	_ = e.Advance(ctx, id) // The batch is accepted. If this fails, the sweeper advances it.
	return id, existing, nil
}

// A stager writes a submission's units to a staging, and sums them up.
type stager struct {
	staging *ledger.Staging
	plan    *ledger.Plan
	dir     string
	digest  hash.Hash
	sizes   map[string]int // Of the context files that are staged.
	largest int            // Of the inputs.
}

func (s *stager) stage(ctx context.Context, in *intake.Intake) (ledger.Batch, error) {
	batch := ledger.Batch{Width: s.plan.Width()}
	if err := json.NewEncoder(s.digest).Encode(s.plan); err != nil {
		return batch, fault.Invalid(err)
	}
	for unit, err := range in.Units() {
		if err != nil {
			return batch, err
		}
		if err := s.stageUnit(ctx, unit); err != nil {
			return batch, err
		}
		batch.Units++
		if batch.Units == 1 {
			batch.Name = headline(cmp.Or(unit.Tasks[0].Name, unit.Tasks[0].Task))
		}
		for _, task := range unit.Tasks {
			AddDemand(&batch.Demand, task)
		}
	}
	batch.Digest, batch.LargestInput = hex.EncodeToString(s.digest.Sum(nil)), s.largest
	return batch, nil
}

func (s *stager) stageUnit(ctx context.Context, unit intake.Unit) error {
	if err := s.staging.ReserveJobs(len(unit.Tasks)); err != nil {
		return err
	}
	for i, task := range unit.Tasks {
		size := 0
		for _, path := range task.ContextFiles {
			if err := s.stageContext(ctx, path); err != nil {
				return err
			}
			size += s.sizes[path]
		}
		if size > 0 && size+spec.Size(task) > spec.MaxTaskBytes {
			return fault.Invalidf("job %d is over 4 MiB with its context files; give it fewer", unit.First+i)
		}
	}
	key := s.plan.InputKey(unit.First)
	if key == "" {
		return nil
	}
	var input any = unit.Tasks[0]
	if s.plan.Rows {
		input = unit.Row
	}
	// These bytes make the digest by which an interrupted run is found again, so their form is fixed.
	encoded, err := json.Marshal(input)
	if err != nil {
		return fault.Invalidf("job %d: %w", unit.First, err)
	}
	s.largest = max(s.largest, len(encoded))
	return s.put(ctx, key, encoded)
}

func (s *stager) stageContext(ctx context.Context, path string) error {
	if _, staged := s.sizes[path]; staged {
		return nil
	}
	text, err := spec.ReadContext(s.dir, path)
	if err != nil {
		return fault.Invalid(err)
	}
	s.sizes[path] = len(text)
	return s.put(ctx, loop.ContextKey(path), []byte(text))
}

func (s *stager) put(ctx context.Context, key string, text []byte) error {
	fmt.Fprintln(s.digest, key, len(text))
	s.digest.Write(text)
	return s.staging.Put(ctx, key, text)
}

// AddDemand adds what it takes to work on a resolved task.
func AddDemand(demand *ledger.Demand, task tasks.Spec) {
	const mostModels = 64 // The list is for early warnings, and must not grow with the batch.
	addLane := func(at tasks.Stage, provider string) {
		if lane := ledger.LaneOf(at, provider); !slices.Contains(demand.Lanes, lane) {
			demand.Lanes = append(demand.Lanes, lane)
		}
	}
	rules := stage.Rules(task)
	for _, model := range []loop.Model{rules.Worker, cmp.Or(rules.Escalation, rules.Worker)} {
		addLane(tasks.StageGenerate, model.Provider)
		if !slices.Contains(demand.Models, model.Name) && len(demand.Models) < mostModels {
			demand.Models = append(demand.Models, model.Name)
		}
	}
	if rules.Check {
		addLane(tasks.StageCheck, "")
	}
	if rules.Review {
		addLane(tasks.StageReview, "")
	}
}

// headline shortens a text to a label.
func headline(text string) string {
	const most = 60
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(line); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return strings.TrimSpace(line)
}
