package submit

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/spotcheck"
)

// A sink takes the stored form of a batch. It is a [ledger.Staging], except in a dry run.
type sink interface {
	ReserveJobs(jobs int) error
	Require(features []string)
	Put(ctx context.Context, key string, text []byte) error
	PutBlob(ctx context.Context, hash string, content []byte) error
}

// An encoder reads a submission's units and their files, writes them to a sink, and sums them up.
type encoder struct {
	in      *input
	sink    sink
	digest  hash.Hash
	sizes   map[string]int  // Of the context files that are written.
	blobs   map[string]bool // The hashes of the attachments that are written.
	largest int             // Of the inputs.
}

// encode returns the batch's record. It calls seen, if that is set, with each valid unit.
func (in *input) encode(ctx context.Context, to sink, seen func(unit)) (ledger.Batch, error) {
	s, e := in.submission, encoder{in: in, sink: to, digest: sha256.New(), sizes: map[string]int{}, blobs: map[string]bool{}}
	batch := ledger.Batch{Name: s.Name, Key: s.Key, Width: in.Plan.Width(), MaxWorkers: s.MaxWorkers, Budget: loop.Dollars(s.Budget)}
	if err := json.NewEncoder(e.digest).Encode(in.Plan); err != nil {
		return batch, fault.Invalid(err)
	}
	if s.SpotCheck > 0 { // The same tasks with another guarantee are another batch.
		fmt.Fprintln(e.digest, "spot_check", s.SpotCheck)
	}
	batch.Features, batch.Trial = spec.BatchFeatures(s), s.First
	batch.Priority = spec.StoredPriority(s.Priority)
	reviewed := 0
	var prefixes prompt.Tally
	for u, err := range in.units() {
		if err == nil {
			err = e.encodeUnit(ctx, u)
		}
		if err != nil {
			return batch, err
		}
		if batch.Units++; batch.Units == 1 {
			batch.Name = cmp.Or(batch.Name, headline(cmp.Or(u.Tasks[0].Name, u.Tasks[0].Task)))
		}
		for _, task := range u.Tasks {
			addDemand(&batch.Demand, task)
			prefixes.Add(task, e.sizes)
			batch.Features = append(batch.Features, spec.Features(task)...)
			if *task.Review {
				reviewed++
			}
		}
		if in.rowPaths {
			batch.Features = append(batch.Features, spec.RowPaths)
		}
		slices.Sort(batch.Features)
		batch.Features = slices.Compact(batch.Features)
		if to.Require(batch.Features); seen != nil {
			seen(u)
		}
	}
	if slices.Equal(batch.Demand.Reviewers, []string{""}) {
		batch.Demand.Reviewers = nil
	}
	if s.SpotCheck > 0 {
		batch.SpotCheck = new(spotcheck.New(reviewed, s.SpotCheck, rand.Text()))
	}
	batch.SharedPrefixes = prefixes.Shared()
	batch.Digest, batch.LargestInput = hex.EncodeToString(e.digest.Sum(nil)), e.largest
	return batch, nil
}

func (e *encoder) encodeUnit(ctx context.Context, u unit) error {
	if err := e.sink.ReserveJobs(len(u.Tasks)); err != nil {
		return err
	}
	for i, task := range u.Tasks {
		if err := e.in.workspace.checkOutputs(task); err != nil {
			return fault.Invalidf("job %d: %w", u.First+i, err)
		}
		if err := e.encodeAttachments(ctx, u, i); err != nil {
			return err
		}
		size := 0
		for _, path := range task.ContextFiles {
			if err := e.encodeContext(ctx, path); err != nil {
				return err
			}
			size += e.sizes[path]
		}
		if size > 0 && size+spec.Size(task) > spec.MaxTaskBytes {
			return fault.Invalidf("job %d is over 4 MiB with its context files; give it fewer", u.First+i)
		}
		if shown := e.in.workspace.shownBytes(task); shown > 0 && shown+size+spec.Size(task) > spec.MaxTaskBytes {
			return fault.Invalidf("job %d is over 4 MiB with the files that it may write, since the worker is shown them all; "+
				"narrow output_files, or make a job of each file with --each", u.First+i)
		}
	}
	key := e.in.Plan.InputKey(u.First)
	if key == "" {
		return nil
	}
	var value any = u.Tasks[0]
	if e.in.Plan.Rows {
		value = e.in.storedRow(u)
	}
	// These bytes make the digest by which an interrupted run is found again, so their form is fixed.
	encoded, err := json.Marshal(value)
	if err != nil {
		return fault.Invalidf("job %d: %w", u.First, err)
	}
	e.largest = max(e.largest, len(encoded))
	return e.put(ctx, key, encoded)
}

func (e *encoder) encodeContext(ctx context.Context, path string) error {
	if _, staged := e.sizes[path]; staged {
		return nil
	}
	text, err := e.in.folder.Read(path)
	if err != nil {
		return fault.Invalid(err)
	}
	e.sizes[path] = len(text)
	return e.put(ctx, loop.ContextKey(path), []byte(text))
}

func (e *encoder) put(ctx context.Context, key string, text []byte) error {
	fmt.Fprintln(e.digest, key, len(text))
	e.digest.Write(text)
	return e.sink.Put(ctx, key, text)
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
