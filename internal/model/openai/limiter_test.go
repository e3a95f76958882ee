package openai

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/model"
)

func TestACrowdedServerFailsOnlyWhatNeverFits(t *testing.T) {
	t.Parallel()
	const calls = 8
	var arrivals atomic.Int32
	allArrived := make(chan struct{})
	m := serve(t, Config{}, func(request sent) canned {
		n := arrivals.Add(1)
		if n == calls {
			close(allArrived)
		}
		<-allArrived
		if n <= calls || strings.Contains(string(request["messages"]), "huge") {
			return failure(500, "", "Context size has been exceeded.")
		}
		return completion("done", "stop")
	})
	var done sync.WaitGroup
	for range calls - 1 {
		done.Go(func() {
			if _, err := m.Call(t.Context(), model.Request{}); err != nil {
				t.Error(err)
			}
		})
	}
	_, err := m.Call(t.Context(), model.Request{Prompt: "huge"})
	done.Wait()
	if got := classified(t, err); got.Class != model.Fail {
		t.Errorf("got %+v", *got)
	}
}

func TestTheLimitHalvesOnceAndRisesByDegrees(t *testing.T) {
	t.Parallel()
	var l limiter
	var slots [8]slot
	for i := range slots {
		slots[i], _ = l.acquire(t.Context(), false)
	}
	for _, s := range slots {
		if !l.release(s, false, true) || l.limit != 4 {
			t.Fatalf("the limit is %d after an overflow of 8", l.limit)
		}
	}
	for range 4 * roundsPerRaise {
		s, _ := l.acquire(t.Context(), false)
		l.release(s, true, false)
	}
	if l.limit != 5 {
		t.Errorf("the limit is %d, want 5", l.limit)
	}
}

func TestATimeOutInTheQueueCostsNoTry(t *testing.T) {
	t.Parallel()
	m := always(t, completion("done", "stop"))
	m.limiter.limit, m.limiter.inFlight = 1, 1
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := m.Call(ctx, model.Request{})
	if got := classified(t, err); got.Class != model.Wait || len(m.limiter.waiting) != 0 {
		t.Errorf("got %+v with %d waiting", *got, len(m.limiter.waiting))
	}
}
