package redraft

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
)

// find opens the store and parses the id of a batch or of a job. It resolves "last", and does not check that any other
// id exists.
func (c *Client) find(ctx context.Context, text string) (*backend, ledger.JobID, error) {
	b, err := c.connect(ctx)
	if err != nil {
		return nil, ledger.JobID{}, err
	}
	id, ok := ledger.ParseID(strings.ToLower(strings.TrimSpace(text)))
	switch {
	case ok && id.Batch == "last" && c.local():
		for newest, err := range b.ledger.Batches(ctx, "") {
			return b, ledger.JobID{Batch: newest, N: id.N}, err
		}
		return nil, id, fault.NotFoundf("there is no batch yet")
	case ok && id.Batch == "last":
		return nil, id, fault.NotFoundf(`on Redis the last batch may be anyone's, so give an id; "redraft list" shows them`)
	case !ok || uuid.Validate(id.Batch) != nil:
		return nil, id, fault.NotFoundf("%.80q is no id; a batch's is a UUID, and a job's is BATCH.N", text)
	}
	return b, id, nil
}

// findJob is find for a method that needs a job. It refuses a batch's id.
func (c *Client) findJob(ctx context.Context, text string) (*backend, ledger.JobID, error) {
	b, id, err := c.find(ctx, text)
	if err == nil && id.N == 0 {
		err = fault.Invalid(fault.NotFoundf("%s is a batch; name one of its jobs, such as %[1]s.1", id))
	}
	return b, id, err
}

// findBatch refuses a job's id, so that what was meant for one job is not done to all.
func (c *Client) findBatch(ctx context.Context, id string) (*backend, string, error) {
	b, found, err := c.find(ctx, id)
	if err == nil && found.N > 0 {
		err = fault.Invalidf("%s is a job; give the id of its batch, %s", found, found.Batch)
	}
	return b, found.Batch, err
}
