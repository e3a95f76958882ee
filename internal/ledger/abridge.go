package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// A long field that the tasks of a batch repeat, such as a default, is stored only in the first task that has
// it. A later task is then *abridged*: it is stored as a pair of its references and its other fields.
//
//	input/0  {"task":"a","system_prompt":"..."}
//	input/1  [{"system_prompt":0},{"task":"b"}]
//
// The templates of a plan are abridged in the same way. A batch with any such task needs [spec.SharedFields].

const (
	// A shorter value is not worth a reference.
	minSharedBytes = 128
	// Until its repeats come to this, a batch is not worth format 2.
	minRepeatedBytes = 16 << 10
	// maxRemembered keeps the memory of a submission flat.
	maxRemembered = 4096
)

// references gives, by the name of a field, the earlier task that holds its value.
type references map[string]int

// An abridger takes the tasks of one batch in order.
type abridger struct {
	holders  *simplelru.LRU[fieldValue, int]
	repeated int
	// used is set once a task has been abridged.
	used bool
}

type fieldValue struct {
	name string
	hash [sha256.Size]byte
}

func newAbridger() *abridger {
	holders, _ := simplelru.NewLRU[fieldValue, int](maxRemembered, nil) // The only error is for a size that is not positive.
	return &abridger{holders: holders}
}

// abridge returns the stored form of task i, given its JSON.
func (a *abridger) abridge(i int, whole []byte) []byte {
	var fields map[string]json.RawMessage
	if len(whole) < minSharedBytes || json.Unmarshal(whole, &fields) != nil {
		return whole
	}
	refs := references{}
	for name, value := range fields {
		if len(value) < minSharedBytes {
			continue
		}
		key := fieldValue{name, sha256.Sum256(value)}
		if holder, seen := a.holders.Get(key); seen {
			refs[name] = holder
			a.repeated += len(value)
			delete(fields, name)
		} else {
			a.holders.Add(key, i)
		}
	}
	if len(refs) == 0 || a.repeated < minRepeatedBytes {
		return whole
	}
	a.used = true
	return encode([]any{refs, fields})
}

// splitTask returns the references of a stored task, if it is abridged, and the JSON of its own fields.
func splitTask(stored string) (refs references, own json.RawMessage, err error) {
	if !isAbridged(stored) {
		return nil, json.RawMessage(stored), nil
	}
	err = json.Unmarshal([]byte(stored), &[2]any{&refs, &own})
	return refs, own, err
}

func isAbridged(stored string) bool { return strings.HasPrefix(stored, "[") }

// cutField returns one of a stored task's own fields, as a JSON object that has no other.
func cutField(stored, name string) (string, error) {
	var fields map[string]json.RawMessage
	_, own, err := splitTask(stored)
	if err != nil || json.Unmarshal(own, &fields) != nil || fields[name] == nil {
		return "", fmt.Errorf("%w: the %s that several tasks share is missing", ErrDamaged, name)
	}
	return string(encode(map[string]json.RawMessage{name: fields[name]})), nil
}

// fieldKey names what [cutField] takes from task i. It is a key of [loop.Texts], and of no record.
func fieldKey(i int, name string) string { return "field/" + strconv.Itoa(i) + "/" + name }

// decodeTask reads a stored task. The fields that it refers to must be in texts.
func decodeTask(stored string, texts loop.Texts) (task tasks.Spec, err error) {
	refs, own, err := splitTask(stored)
	if err != nil {
		return task, err
	}
	for name, holder := range refs {
		field := texts[fieldKey(holder, name)]
		if field == "" {
			return task, fmt.Errorf("the %s that it shares with task %d is missing", name, holder+1)
		}
		if err := json.Unmarshal([]byte(field), &task); err != nil {
			return task, err
		}
	}
	return task, json.Unmarshal(own, &task)
}

// fetchFields reads into texts, through the cache, the fields that the inputs among keys refer to. One that is
// damaged is left out, so that only the tasks which need it fail to decode.
func (l *Ledger) fetchFields(ctx context.Context, batch string, texts loop.Texts, keys []string) error {
	for _, key := range keys {
		if !strings.HasPrefix(key, inputPrefix) || !isAbridged(texts[key]) {
			continue
		}
		refs, _, _ := splitTask(texts[key])
		for name, holder := range refs {
			if field, err := l.field(ctx, batch, holder, name); err == nil {
				texts[fieldKey(holder, name)] = field
			} else if !errors.Is(err, ErrDamaged) {
				return err
			}
		}
	}
	return nil
}

func (l *Ledger) field(ctx context.Context, batch string, holder int, name string) (string, error) {
	key := store.Key{Space: batch, Name: fieldKey(holder, name)}
	return l.contexts.get(ctx, key, func(ctx context.Context, _ store.Key) (sized[string], error) {
		input, err := l.loadText(ctx, store.Key{Space: batch, Name: inputKey(holder)})
		if err != nil {
			return input, err
		}
		field, err := cutField(input.value, name)
		return sized[string]{field, len(field)}, err
	})
}

// A storedPlan is a plan whose templates may be abridged.
type storedPlan struct {
	Templates []json.RawMessage `json:"templates,omitempty"`
	*Plan
}

// expand gives the plan its templates, and returns the bytes that their references stood for.
func (p storedPlan) expand() (added int, err error) {
	fields := loop.Texts{}
	for i, stored := range p.Templates {
		refs, _, _ := splitTask(string(stored))
		for name, holder := range refs {
			key := fieldKey(holder, name)
			if fields[key] == "" && 0 <= holder && holder < i {
				fields[key], _ = cutField(string(p.Templates[holder]), name)
			}
			added += len(fields[key])
		}
		template, err := decodeTask(string(stored), fields)
		if err != nil {
			return 0, err
		}
		p.Plan.Templates = append(p.Plan.Templates, template)
	}
	return added, nil
}
