package submit

import (
	"context"

	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/reuse"
)

// A Hint is told that so many jobs could have taken over a draft of an earlier batch.
type Hint func(batch string, jobs int)

// Reuse is what the submitting process adds to the matching of old results.
type Reuse struct {
	// Models is required with a Hint, and for a submission that reuses a batch.
	Models reuse.Models
	// Hint, unless it is nil, is called before a new batch is stored, if the last one could have been reused.
	Hint Hint
}

// A matchingSink shows a matcher the texts that it stages.
type matchingSink struct {
	sink
	matcher *reuse.Matcher
}

func (s matchingSink) Put(ctx context.Context, key string, text []byte) error {
	s.matcher.AddText(key, text)
	return s.sink.Put(ctx, key, text)
}

// stage encodes the submission, and shows it to the matcher if there is one.
func (in *input) stage(ctx context.Context, to *ledger.Staging, matcher *reuse.Matcher) (ledger.Batch, error) {
	if matcher == nil {
		return in.encode(ctx, to, nil)
	}
	batch, err := in.encode(ctx, matchingSink{to, matcher}, func(u unit) { matcher.AddUnit(u.Tasks) })
	if batch.Reuse = in.submission.Reuse; batch.Reuse != "" {
		// A run that reuses never continues one that pays for everything. The id is left out, because
		// "last" names the interrupted batch itself when the command is run again.
		batch.Digest = loop.Digest(batch.Digest + " reuse")
	}
	return batch, err
}

// hintAtLast tells hint what the newest batch has to offer. It is only advice, so errors are dropped.
func hintAtLast(ctx context.Context, l *ledger.Ledger, matcher *reuse.Matcher, hint Hint) {
	for last, err := range l.Batches(ctx, "") {
		if err == nil {
			if jobs, _ := matcher.Count(ctx, last); jobs > 0 {
				hint(last, jobs)
			}
		}
		return
	}
}
