package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

var guide = strings.Repeat("Write <plainly> & \"well\".\n", 1600)

// repetitive tasks share a guide, but for one, and from the fourth on a schema and a file too.
func repetitive() []tasks.Spec {
	list := make([]tasks.Spec, 40)
	for i := range list {
		list[i] = tasks.Spec{Task: fmt.Sprint("Task ", i), SystemPrompt: guide, MaxRetries: new(0)}
		if i >= 3 {
			list[i].OutputSchema = json.RawMessage(`{"title":"` + strings.Repeat("t", 500) + `","description":"d"}`)
			list[i].Files = map[string]string{"a.txt": strings.Repeat("f", 500)}
		}
	}
	list[7].SystemPrompt = "Its own."
	return list
}

func openLocal(t *testing.T) *Ledger { return openWithTeleport(t).WithFeatures(knownFeatures...) }

// storeTasks stores a list as tasks or as steps, and calls meanwhile before it publishes them.
func storeTasks(t *testing.T, l *Ledger, list []tasks.Spec, asSteps bool, meanwhile func(), features ...string) *Txn {
	ctx, plan, batch := t.Context(), &Plan{}, Batch{Units: len(list), Width: 1, Features: features}
	if asSteps {
		plan, batch.Units, batch.Width, list = &Plan{Templates: list, Pipeline: true}, 1, len(list), nil
	}
	staging, err := l.Stage(ctx, plan)
	noError(t, err)
	for i, task := range list {
		noError(t, staging.Put(ctx, plan.InputKey(i+1), encode(task)))
		staging.Require(features)
	}
	staging.Require(features)
	meanwhile()
	id, _, err := staging.Publish(ctx, batch, false, func() error { return nil })
	noError(t, err)
	stored, err := l.Read(ctx, id, Want{})
	noError(t, err)
	return stored
}

func readTask(t *testing.T, l *Ledger, batch string, n int) (tasks.Spec, error) {
	plan, err := l.Plan(t.Context(), batch)
	noError(t, err)
	texts := loop.Texts{}
	noError(t, l.FetchPresent(t.Context(), batch, texts, plan.InputKey(n)))
	return plan.Template(n, texts)
}

func copiesOfGuide(t *testing.T, l *Ledger, batch *Txn) (copies int) {
	keys := []store.Key{planKey(batch.ID)}
	for unit := range batch.Batch.Units {
		keys = append(keys, store.Key{Space: batch.ID, Name: inputKey(unit)})
	}
	snapshot, err := l.store.Get(t.Context(), store.Query{Records: keys})
	noError(t, err)
	for _, record := range snapshot.Records {
		copies += strings.Count(string(record.Value), string(encode(guide)))
	}
	return copies
}

func TestRepeatedFieldsAreStoredOnceWhereFormat2MayBeUsed(t *testing.T) {
	nothing := func(*testing.T, *Ledger) {}
	storeFormat1 := func(t *testing.T, l *Ledger) {
		_, err := publishWith(t, l)
		noError(t, err)
	}
	startFirstRelease := func(t *testing.T, l *Ledger) {
		tx := store.NewTx()
		tx.Mark(processesIndex, `{"id":"a","host":"elm","pid":4711}`, score(time.Now().Add(time.Hour)))
		noError(t, l.store.Commit(t.Context(), tx))
	}
	for name, c := range map[string]struct {
		before, meanwhile func(*testing.T, *Ledger)
		features          []string
		once              bool
	}{
		"a new store":                          {nothing, nothing, nil, true},
		"a store of format 1":                  {storeFormat1, nothing, nil, false},
		"a batch that raises the store anyway": {storeFormat1, nothing, []string{spec.RowPaths}, true},
		"the first release runs":               {startFirstRelease, nothing, nil, false},
		"the first release starts meanwhile":   {nothing, startFirstRelease, nil, false},
	} {
		for _, asSteps := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", as steps: ", asSteps), func(t *testing.T) {
				l, list := openLocal(t), repetitive()
				c.before(t, l)
				batch := storeTasks(t, l, list, asSteps, func() { c.meanwhile(t, l) }, c.features...)
				want, format := len(list)-1, 1
				if c.once {
					want, format = 1, 2
				}
				wantFormat(t, l, format, c.once)
				if copies := copiesOfGuide(t, l, batch); copies != want || slices.Contains(batch.Batch.Features, spec.SharedFields) != c.once {
					t.Errorf("%d copies with the features %v, want %d", copies, batch.Batch.Features, want)
				}
				for i, given := range list {
					if task, err := readTask(t, l, batch.ID, i+1); err != nil || !reflect.DeepEqual(task, given) {
						t.Errorf("task %d was not read as it was given: %v", i+1, err)
					}
				}
			})
		}
	}
}

func TestSmallRepeatsDoNotRaiseTheStore(t *testing.T) {
	l := openLocal(t)
	storeTasks(t, l, slices.Repeat([]tasks.Spec{{Task: "x", SystemPrompt: guide[:500]}}, 10), false, func() {})
	wantFormat(t, l, 1, false)
}

func TestATaskNeverRunsWithoutAFieldThatWasLost(t *testing.T) {
	l := openLocal(t)
	batch := storeTasks(t, l, repetitive(), false, func() {})
	tx := store.NewTx()
	tx.Delete(store.Key{Space: batch.ID, Name: inputKey(0)})
	noError(t, l.store.Commit(t.Context(), tx))
	if _, err := readTask(t, l, batch.ID, 2); !errors.Is(err, ErrDamaged) {
		t.Errorf("a task whose guide is lost gave %v", err)
	}
	if _, err := readTask(t, l, batch.ID, 8); err != nil {
		t.Errorf("a task with its own guide gave %v", err)
	}
}
