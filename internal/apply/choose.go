package apply

import (
	"context"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/loop"
)

// A FinalCheck takes a copy of a folder, and returns the way to try changes on that copy.
type FinalCheck func(ctx context.Context, dir string) (Trial, error)

// A Trial runs the final check on some changes, and says how it failed. The empty text is a pass.
type Trial func(ctx context.Context, files change.Set) (failure string, err error)

// choose returns a merge that has passed the final check, or one that changes nothing. If the check fails with all
// changes and with none, it also returns how it failed with all.
func (s *snapshot) choose(ctx context.Context, dir string, check FinalCheck) (_ *merge, hopeless string, err error) {
	all := s.merge(len(s.pending), nil)
	if check == nil || len(all.changes()) == 0 {
		return all, "", nil
	}
	trial, err := check(ctx, dir)
	if err != nil {
		return nil, "", err
	}
	h := &halving{start: s, trial: trial, known: map[string]string{}}
	failure := h.try(ctx, all)
	switch {
	case failure == "":
		return all, "", h.err
	case h.try(ctx, s.merge(0, nil)) == "":
		passing := h.search(ctx)
		return passing, "", h.err
	}
	none := s.merge(0, nil)
	for _, c := range s.pending {
		none.leftOut = append(none.leftOut, Omission{Change: c, Reason: "could not be checked"})
	}
	return none, failure, h.err
}

// A halving finds the changes that make the final check fail.
type halving struct {
	start *snapshot
	trial Trial
	// known has the outcome of each trial, by the digest of its files.
	known map[string]string
	// err is the first error of a trial. From then on every trial passes at once, which ends the search.
	err error
}

func (h *halving) try(ctx context.Context, m *merge) (failure string) {
	if h.err != nil {
		return ""
	}
	files := m.changes()
	digest := loop.Digest(files.Encode())
	failure, tried := h.known[digest]
	if !tried {
		failure, h.err = h.trial(ctx, files)
		h.known[digest] = failure
	}
	return failure
}

// search leaves out the first change that turns a passing check into a failing one, until the rest pass.
// The check must pass with no change and fail with all.
func (h *halving) search(ctx context.Context) *merge {
	s, failing := h.start, map[int]string{}
	total := len(s.pending)
	for good, stride := 0, total; ; {
		// The first good changes pass, and the first bad ones fail. Where culprits have been close together,
		// short strides find the next sooner than halves would.
		from, bad := good, total
		for bad-good > 1 {
			if middle := min((good+bad)/2, good+stride); h.try(ctx, s.merge(middle, failing)) == "" {
				good, stride = middle, min(2*stride, total)
			} else {
				bad = middle
			}
		}
		culprit := s.pending[good].Job
		failing[culprit] = h.try(ctx, s.merge(bad, failing))
		// The earlier culprits may have failed only for want of a later change, so they get another chance.
		for _, without := range []map[int]string{{culprit: failing[culprit]}, failing} {
			if rest := s.merge(total, without); h.try(ctx, rest) == "" {
				return rest
			}
		}
		good, stride = bad, bad-from
	}
}
