package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
)

// sampleRecords loads each sample in turn, and returns the records of all.
func sampleRecords(t *testing.T, r *rig.Rig) (records []record) {
	folders, err := os.ReadDir("testdata")
	testenv.Must(t, err)
	for _, folder := range folders {
		if !strings.HasPrefix(folder.Name(), "format") {
			continue
		}
		if r.Redis != nil {
			testenv.Must(t, connect(t, r.Redis).FlushDB(t.Context()).Err())
		}
		loadSample(t, r, folder.Name())
		records = append(records, readRecords(t, r)...)
	}
	return records
}

func TestEveryFeatureHasASample(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		sampled := map[string]bool{}
		for _, rec := range sampleRecords(t, r) {
			if rec.name != "batch2" {
				continue
			}
			var batch ledger.Batch
			testenv.Must(t, json.Unmarshal([]byte(rec.value), &batch))
			for _, feature := range batch.Features {
				sampled[feature] = true
			}
		}
		for _, feature := range spec.KnownFeatures() {
			if !sampled[feature] {
				t.Errorf("no sample has the feature %q; docs/testing.md says how to add one", feature)
			}
			delete(sampled, feature)
		}
		same(t, "stored features that are no longer known", slices.Sorted(maps.Keys(sampled)), nil)
	})
}

// A field that is renamed or removed reads as empty, which the jobs of a sample need not show.
func TestEveryStoredFieldIsStillRead(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		for _, rec := range sampleRecords(t, r) {
			into := typeOfRecord(rec.name)
			if into == nil {
				continue
			}
			decoder := json.NewDecoder(strings.NewReader(rec.value))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(into); err != nil {
				t.Fatalf("%s of %s: %v; stored JSON may only grow", rec.name, rec.space, err)
			}
		}
	})
}

// typeOfRecord returns what a record decodes into, or nil if it is a text or its type is private.
func typeOfRecord(name string) any {
	switch kind, _, _ := strings.Cut(name, "/"); kind {
	case "batch", "batch2":
		return new(ledger.Batch)
	case "plan":
		return new(struct {
			ledger.Plan
			Templates []json.RawMessage `json:"templates"` // They may be abridged.
		})
	case "job":
		return new(loop.Job)
	case "applied":
		return new(ledger.Applied)
	case "event":
		return new(ledger.Event)
	}
	return nil
}
