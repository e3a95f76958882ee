package ledger

import (
	"context"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
)

// Applied is the record of what a batch has put into one folder.
type Applied struct {
	// Drafts has one entry for each job, in the order in which they went in.
	Drafts []AppliedDraft `json:"drafts,omitempty"`
	// Writing is set while files are replaced, so that the next apply can take back one that was killed.
	Writing change.Set `json:"writing,omitempty"`
}

// An AppliedDraft names one draft of one job.
type AppliedDraft struct {
	Job     int       `json:"job"`
	Changes loop.Text `json:"changes"`
	// Tree is the project that the draft started from, unless that is the batch's own.
	Tree string `json:"tree,omitempty"`
}

func appliedKey(batch, dir string) store.Key {
	return store.Key{Space: batch, Name: "applied/" + loop.Digest(dir)}
}

// Applied returns the record for a folder, which is empty if nothing has gone there.
func (l *Ledger) Applied(ctx context.Context, batch, dir string) (applied Applied, err error) {
	key := appliedKey(batch, dir)
	record, _, err := l.get(ctx, key)
	if err == nil {
		err = decode(key, record, &applied)
	}
	return applied, err
}

// PutApplied replaces the record for a folder. The caller holds the folder's lock.
func (l *Ledger) PutApplied(ctx context.Context, batch, dir string, applied Applied) error {
	_, err := l.Update(ctx, batch, Want{}, func(t *Txn) error {
		t.RelyOnBatch() // No record may outlive a batch that is deleted meanwhile.
		t.tx.Put(appliedKey(batch, dir), encode(applied))
		return nil
	})
	return err
}
