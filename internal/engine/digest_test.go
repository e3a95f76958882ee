package engine

import (
	"crypto/sha256"
	"path/filepath"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/intake"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/store/sqlite"
	"github.com/redraft/redraft/tasks"
)

// An interrupted run is found again by its digest, so every version must compute the same one.
func TestTheDigestOfABatchIsTheReleasedOne(t *testing.T) {
	const released = "b2d25b5a085e1423038c3375793539e17142427eb07ba988335ebdf1ba09b0db" // Computed by commit 6793628.
	in, err := intake.New(tasks.Submission{
		Tasks: []tasks.Spec{{Task: "<{{tags}}> & {{text}}"}},
		Rows: func(yield func(tasks.Row, error) bool) {
			yield(tasks.Row{{Column: "tags", Value: `["R&D",{"a<b":"\u2028>"}]`, Literal: true}, {Column: "text", Value: "Q&A"}}, nil)
		},
	})
	testenv.Must(t, err)
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "redraft.db"))
	testenv.Must(t, err)
	defer db.Close()
	l, err := ledger.Open(t.Context(), db, true)
	testenv.Must(t, err)
	staging, err := l.Stage(t.Context(), in.Plan)
	testenv.Must(t, err)

	batch, err := (&stager{staging: staging, plan: in.Plan, digest: sha256.New()}).stage(t.Context(), in)
	testenv.Must(t, err)
	testenv.Same(t, batch.Digest, released)
}
