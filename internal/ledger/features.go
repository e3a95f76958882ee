package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/spec"
)

// knownFeatures lists the features that this program can work on. Batches store these names, so a name
// is never changed or removed.
var knownFeatures = spec.KnownFeatures()

// ErrUnsupported marks a refusal to change a batch that requires a feature which this program lacks.
var ErrUnsupported = errors.New("this Redraft is too old for the batch")

// WithFeatures returns a ledger on the same store that knows only the given features. It lets a test
// stand in for an earlier or a later release.
func (l *Ledger) WithFeatures(features ...string) *Ledger {
	return newLedger(l.store, l.local, features)
}

// Unsupported returns the features of a batch that this program has read and cannot work on. For any
// other batch it returns nil. It does not ask the store.
func (l *Ledger) Unsupported(batch string) []string {
	stored, _ := l.unsupported.Load(batch)
	features, _ := stored.([]string)
	return features
}

// RequireFeatures returns [ErrUnsupported], naming the features, if this program cannot work on the batch.
func (t *Txn) RequireFeatures() error { return t.ledger.requireFeatures(t.Batch.Features) }

func (l *Ledger) requireFeatures(required []string) error {
	lacking := missing(required, l.features)
	if len(lacking) == 0 {
		return nil
	}
	return fault.Conflictf("%w, which needs %s; upgrade Redraft", ErrUnsupported, describeFeatures(lacking))
}

// Supporting returns the processes that know all of the features.
func (f Fleet) Supporting(features []string) Fleet {
	return slices.DeleteFunc(slices.Clone(f), func(p Process) bool { return len(missing(features, p.Features)) > 0 })
}

// Lacks describes those of the features that the process does not know, or is empty if it knows all.
func (p Process) Lacks(features []string) string {
	return describeFeatures(missing(features, p.Features))
}

func missing(required, known []string) []string {
	return slices.DeleteFunc(slices.Clone(required), func(name string) bool { return slices.Contains(known, name) })
}

func describeFeatures(features []string) string {
	switch len(features) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf(`the feature "%s"`, features[0])
	}
	return fmt.Sprintf(`the features "%s"`, strings.Join(features, `", "`))
}
