package reuse

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
)

// A candidate is what the new batch stores for one of its jobs: the job's fingerprint, and the old result that it may
// take over. A spare is a candidate without a job: a result that a step may turn out to match once its inputs are known.
// The JSON is stored, so fields may only be added.
type candidate struct {
	// Job is the new job's fingerprint. A spare has none.
	Job   fingerprint `json:"job,omitzero"`
	Offer *offer      `json:"offer,omitempty"`
}

// An offer is an old job's result. A job takes the draft if its request key equals Request, and the verdicts too if its
// own Judging is the same.
type offer struct {
	Request key         `json:"request"`
	Judging key         `json:"judging"`
	Result  loop.Result `json:"result"`
	// Models are kept for a batch that reuses this one in turn.
	Models modelsUsed `json:"makers,omitzero"`
}

func candidateName(n int) string { return fmt.Sprintf("reuse/%d", n) }

func spareName(request key, i int) string { return fmt.Sprintf("spare/%x/%d", request, i) }

// takenName names the count of a request's spares that jobs have taken.
func takenName(request key) string { return fmt.Sprintf("spare/%x/taken", request) }

func putCandidate(ctx context.Context, to *ledger.Staging, name string, c candidate) error {
	encoded, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return to.Put(ctx, name, encoded)
}

// decodeCandidate treats a damaged candidate as missing, so that its job is drafted anew.
func decodeCandidate(texts loop.Texts, name string) (c candidate, found bool) {
	text, found := texts[name]
	found = found && json.Unmarshal([]byte(text), &c) == nil
	return c, found
}
