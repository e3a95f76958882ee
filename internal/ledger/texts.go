package ledger

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
)

// Texts holds some of a batch's long texts by key: inputs, context files, replies and feedback.
// Each is stored once and never changes, so a copy is as good as the record.
type Texts map[string]string

const contextPrefix = "context/"

// ContextKey names the text of a context file.
func ContextKey(path string) string { return contextPrefix + path }

// Add takes in a new text of job n and returns a reference to it. The text must be valid UTF-8.
func (t Texts) Add(n, attempt int, kind, text string) loop.Text {
	if text == "" {
		return loop.Text{}
	}
	// The key follows from the text, so a job that is worked on again after lost writes never reuses one.
	key := fmt.Sprintf("%s/%d/%d/%.10s", kind, n, attempt, loop.Digest(text))
	t[key] = text
	return loop.Text{Key: key, To: len(text)}
}

// AddReply takes in a reply and its draft. A draft that is part of the reply is not stored again.
func (t Texts) AddReply(n, attempt int, reply, draft string) (replyText, draftText loop.Text) {
	replyText = t.Add(n, attempt, "reply", reply)
	if from := strings.Index(reply, draft); from >= 0 && draft != "" {
		return replyText, loop.Text{Key: replyText.Key, From: from, To: from + len(draft)}
	}
	return replyText, t.Add(n, attempt, "draft", draft)
}

// Of returns the text that ref refers to, which must have been fetched.
func (t Texts) Of(ref loop.Text) string { return t[ref.Key][ref.From:ref.To] }

// Fetch reads into texts those of keys that it lacks. Empty keys are passed over.
// Context files, which many jobs share, come from a cache.
func (l *Ledger) Fetch(ctx context.Context, batch string, texts Texts, keys ...string) error {
	var missing []store.Key
	for _, name := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		key := store.Key{Space: batch, Name: name}
		switch _, known := texts[name]; {
		case known || name == "":
		case strings.HasPrefix(name, contextPrefix):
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
