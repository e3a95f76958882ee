package ledger

import (
	"cmp"
	"context"
	"iter"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/tasks"
)

// labelsKey names a record beside the batch's own. So no claim reads the labels, the first release
// cannot erase them, and they need no feature.
func labelsKey(batch string) store.Key { return store.Key{Space: batch, Name: "labels"} }

// PutLabels stages the batch's labels.
func (s *Staging) PutLabels(ctx context.Context, labels tasks.Labels) error {
	if len(labels) == 0 {
		return nil
	}
	return s.Put(ctx, labelsKey(s.id).Name, encode(labels))
}

// Labels returns a batch's labels, which are never nil.
func (l *Ledger) Labels(ctx context.Context, batch string) (tasks.Labels, error) {
	record, _, err := l.get(ctx, labelsKey(batch))
	return decodeLabels(record), err
}

// decodeLabels takes a damaged record for an empty one, since it must not keep anyone from the results.
func decodeLabels(record store.Record) tasks.Labels {
	var labels tasks.Labels
	if err := decode(labelsKey(""), record, &labels); err != nil || labels == nil {
		return tasks.Labels{}
	}
	return labels
}

// Relabel adds labels to those of a batch, and renames it unless name is empty.
func (l *Ledger) Relabel(ctx context.Context, batch, name string, labels tasks.Labels) error {
	_, err := l.Update(ctx, batch, Want{}, func(t *Txn) error {
		if t.Batch.Name = cmp.Or(name, t.Batch.Name); len(labels) == 0 {
			return nil
		}
		record, _, err := l.get(ctx, labelsKey(batch))
		if err != nil {
			return err
		}
		merged := spec.MergeLabels(decodeLabels(record), labels)
		if err := spec.CheckLabels(merged); err != nil {
			return fault.Invalidf("with those of batch %s, which has the same tasks, %w; give fewer, or cancel that batch", batch, err)
		}
		t.RelyOnBatch()
		t.tx.Expect(labelsKey(batch), record.Version)
		t.tx.Put(labelsKey(batch), encode(merged))
		return nil
	})
	return err
}

// Labelled yields those of the batches that have all the wanted labels. It reads nothing else of them,
// and the labels of many at once.
func (l *Ledger) Labelled(ctx context.Context, batches iter.Seq2[string, error], wanted tasks.Labels) iter.Seq2[string, error] {
	const page = 200
	return func(yield func(string, error) bool) {
		var keys []store.Key
		flush := func() (goOn bool) {
			snapshot, err := l.store.Get(ctx, store.Query{Records: keys})
			if err != nil {
				yield("", err)
				return false
			}
			for i, record := range snapshot.Records {
				if spec.HasLabels(decodeLabels(record), wanted) && !yield(keys[i].Space, nil) {
					return false
				}
			}
			keys = nil
			return true
		}
		for batch, err := range batches {
			if err != nil {
				yield("", err)
				return
			}
			if keys = append(keys, labelsKey(batch)); len(keys) == page && !flush() {
				return
			}
		}
		flush()
	}
}
