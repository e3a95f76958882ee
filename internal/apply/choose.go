package apply

import (
	"context"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/loop"
)

// A FinalCheck takes a copy of a folder, and returns the function that checks changes on that copy.
type FinalCheck func(ctx context.Context, dir string) (CheckFunc, error)

// A CheckFunc runs the final check on some changes, and says how it failed. The empty text is a pass.
type CheckFunc func(ctx context.Context, files change.Set) (failure string, err error)

// choose returns a merge that has passed the final check, or one that changes nothing. If the check fails with all
// changes and with none, it also returns how it failed with all.
func (s *snapshot) choose(ctx context.Context, dir string, check FinalCheck) (_ *merge, checkFailure string, err error) {
	all := s.merge(len(s.pending), nil)
	if check == nil || len(all.changes()) == 0 {
		return all, "", nil
	}
	run, err := check(ctx, dir)
	if err != nil {
		return nil, "", err
	}
	b := &bisection{start: s, run: run, failures: map[string]string{}}
	failure := b.try(ctx, all)
	switch {
	case failure == "":
		return all, "", b.err
	case b.try(ctx, s.merge(0, nil)) == "":
		passing := b.search(ctx)
		return passing, "", b.err
	}
	none := s.merge(0, nil)
	for _, c := range s.pending {
		none.leftOut = append(none.leftOut, Omission{Change: c, Reason: "could not be checked"})
	}
	return none, failure, b.err
}

// A bisection finds the changes that make the final check fail.
type bisection struct {
	start *snapshot
	run   CheckFunc
	// failures has the result of each run, by the digest of its files.
	failures map[string]string
	// err is the first error of a run. From then on, try reports a pass without running, which ends the search.
	err error
}

func (b *bisection) try(ctx context.Context, m *merge) (failure string) {
	if b.err != nil {
		return ""
	}
	files := m.changes()
	digest := loop.Digest(files.Encode())
	failure, tried := b.failures[digest]
	if !tried {
		failure, b.err = b.run(ctx, files)
		b.failures[digest] = failure
	}
	return failure
}

// search leaves out the first change that turns a passing check into a failing one, until the rest pass.
// The check must pass with no change and fail with all.
func (b *bisection) search(ctx context.Context) *merge {
	s, failing := b.start, map[int]string{}
	total := len(s.pending)
	for good, stride := 0, total; ; {
		// The first good changes pass, and the first bad ones fail. Where culprits have been close together,
		// short strides find the next sooner than halves would.
		from, bad := good, total
		for bad-good > 1 {
			if middle := min((good+bad)/2, good+stride); b.try(ctx, s.merge(middle, failing)) == "" {
				good, stride = middle, min(2*stride, total)
			} else {
				bad = middle
			}
		}
		culprit := s.pending[good].Job
		failing[culprit] = b.try(ctx, s.merge(bad, failing))
		// The earlier culprits may have failed only for want of a later change, so they get another chance.
		for _, without := range []map[int]string{{culprit: failing[culprit]}, failing} {
			if rest := s.merge(total, without); b.try(ctx, rest) == "" {
				return rest
			}
		}
		good, stride = bad, bad-from
	}
}
