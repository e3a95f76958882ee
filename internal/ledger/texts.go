package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
)

// Fetch reads into texts those of keys that it lacks. Empty keys are passed over.
// What many jobs share comes from a cache: context files, and the fields that an input refers to.
func (l *Ledger) Fetch(ctx context.Context, batch string, texts loop.Texts, keys ...string) error {
	if err := l.fetchRecords(ctx, batch, texts, keys); err != nil {
		return err
	}
	return l.fetchFields(ctx, batch, texts, keys)
}

func (l *Ledger) fetchRecords(ctx context.Context, batch string, texts loop.Texts, keys []string) error {
	var missing []store.Key
	for _, name := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		key := store.Key{Space: batch, Name: name}
		switch _, known := texts[name]; {
		case known || name == "":
		case loop.IsShared(name):
			text, err := l.contexts.get(ctx, key, l.loadText)
			if err != nil {
				return err
			}
			texts[name] = text
		default:
			missing = append(missing, key)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	snapshot, err := l.store.Get(ctx, store.Query{Records: missing})
	if err != nil {
		return err
	}
	for i, record := range snapshot.Records {
		if !record.Exists() {
			return missingText(missing[i])
		}
		texts[missing[i].Name] = string(record.Value)
	}
	return nil
}

// FetchPresent is [Ledger.Fetch] for texts that may not exist, which it leaves out.
func (l *Ledger) FetchPresent(ctx context.Context, batch string, texts loop.Texts, keys ...string) error {
	var wanted []store.Key
	for _, name := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		if _, known := texts[name]; !known && name != "" {
			wanted = append(wanted, store.Key{Space: batch, Name: name})
		}
	}
	if len(wanted) == 0 {
		return l.fetchFields(ctx, batch, texts, keys)
	}
	snapshot, err := l.store.Get(ctx, store.Query{Records: wanted})
	if err != nil {
		return err
	}
	for i, record := range snapshot.Records {
		if record.Exists() {
			texts[wanted[i].Name] = string(record.Value)
		}
	}
	return l.fetchFields(ctx, batch, texts, keys)
}

func (l *Ledger) loadText(ctx context.Context, key store.Key) (sized[string], error) {
	record, _, err := l.get(ctx, key)
	if err == nil && !record.Exists() {
		err = missingText(key)
	}
	return sized[string]{string(record.Value), len(record.Value)}, err
}

func missingText(key store.Key) error {
	return fmt.Errorf("%w: %s of %s is missing", ErrDamaged, key.Name, key.Space)
}
