package reuse

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
)

// A Taker gives jobs the results that their batch holds for them. It serves one update, which must write the batch's
// record, so that no two jobs get the same spare. For a batch that reuses nothing it does nothing.
type Taker struct {
	ledger *ledger.Ledger
	t      *ledger.Txn
	stored loop.Texts
}

// NewTaker returns the taker for an update.
func NewTaker(l *ledger.Ledger, t *ledger.Txn) *Taker {
	return &Taker{ledger: l, t: t, stored: loop.Texts{}}
}

// Load reads what the batch holds for some jobs, which the update must have loaded.
func (k *Taker) Load(ctx context.Context, jobs []int) error {
	if k.t.Batch.Reuse == "" {
		return nil
	}
	var names []string
	for _, n := range jobs {
		if len(k.t.Job(n).History) == 0 {
			names = append(names, candidateName(n))
		}
	}
	return k.ledger.FetchPresent(ctx, k.t.ID, k.stored, names...)
}

// TakeOver gives job n, which is about to be released with these inputs, a result that was made from the
// same task, inputs and files, if there is one. The judgements come with it only if the job is judged alike.
func (k *Taker) TakeOver(ctx context.Context, n int, inputs []loop.Input) (err error) {
	job := k.t.Job(n)
	own, found := decodeCandidate(k.stored, candidateName(n))
	if !found || len(job.History) > 0 || len(job.Instructions()) > 0 || job.Rebase != nil {
		return nil
	}
	keys, known := inputKeys(k.t, n, inputs)
	if !known {
		return nil
	}
	plan, err := k.ledger.Plan(ctx, k.t.ID)
	if err != nil {
		return err
	}
	layers := k.t.Layers(plan, n)
	match, request := own.Offer, requestKey(own.Job.Task, keys, layerKeys(layers))
	if match == nil || match.Request != request {
		if match, err = k.takeSpare(ctx, request); match == nil {
			return err
		}
		// Store the spare as the job's own, so that a batch which reuses this one knows the result's models.
		encoded, err := json.Marshal(candidate{Job: own.Job, Offer: match})
		if err != nil {
			return err
		}
		k.t.PutTexts(loop.Texts{candidateName(n): string(encoded)})
	}
	result := match.Result
	if match.Judging != own.Job.Judging {
		result = result.Unjudged()
	}
	job.TakeOver(result, inputs, layers)
	return nil
}

// takeSpare returns the next spare for a request, or nil.
func (k *Taker) takeSpare(ctx context.Context, request key) (*offer, error) {
	count := takenName(request)
	if err := k.ledger.FetchPresent(ctx, k.t.ID, k.stored, count); err != nil {
		return nil, err
	}
	taken, _ := strconv.Atoi(k.stored[count]) // There is no count until one is taken.
	if err := k.ledger.FetchPresent(ctx, k.t.ID, k.stored, spareName(request, taken)); err != nil {
		return nil, err
	}
	spare, found := decodeCandidate(k.stored, spareName(request, taken))
	if !found {
		return nil, nil
	}
	k.stored[count] = strconv.Itoa(taken + 1)
	k.t.PutTexts(loop.Texts{count: k.stored[count]})
	return spare.Offer, nil
}
