package submit

import (
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/tasks"
)

// An interrupted run is found again by its digest, so every version must compute the same one.
func TestTheDigestOfABatchIsTheReleasedOne(t *testing.T) {
	const released = "b2d25b5a085e1423038c3375793539e17142427eb07ba988335ebdf1ba09b0db" // Computed by commit 6793628.
	dry, err := Preview(t.Context(), nil, tasks.Submission{
		Tasks: []tasks.Spec{{Task: "<{{tags}}> & {{text}}"}},
		Rows: func(yield func(tasks.Row, error) bool) {
			yield(tasks.Row{{Column: "tags", Value: `["R&D",{"a<b":"\u2028>"}]`, Literal: true}, {Column: "text", Value: "Q&A"}}, nil)
		},
	}, nil)
	testenv.Must(t, err)
	testenv.Same(t, dry.Batch.Digest, released)
}
