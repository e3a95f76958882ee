package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redraft/redraft/internal/scripted"
)

const (
	workerModel   = "scripted-worker"
	reviewerModel = "scripted-reviewer"
	draftBytes    = 2048
)

// A script says how the models answer. With the zero script they draft and approve at once.
type script struct {
	draftTime, reviewTime time.Duration
	// rejects and onDraft are optional, and are called one at a time.
	rejects func(prompt string) bool
	onDraft func(prompt string, callsBefore int)
	// attachments, if set, counts those that come with calls.
	attachments *atomic.Int64
}

// traffic is what the models' server has seen.
type traffic struct {
	calls, inFlight, mostInFlight, connections int
	firstStart, lastStart, lastEnd             time.Time
}

func (t traffic) span() time.Duration { return t.lastEnd.Sub(t.firstStart) }

// models is the scripted worker and reviewer, on one server.
type models struct {
	*scripted.Server
	script script

	mu          sync.Mutex
	seen        traffic
	connections map[any]bool
}

func startModels(s script) (_ *models, err error) {
	m := &models{script: s, connections: map[any]bool{}}
	// The label lets "go tool pprof -tagignore part=models" leave the server out of a profile.
	pprof.Do(context.Background(), pprof.Labels("part", "models"), func(context.Context) {
		m.Server, err = scripted.Start(m.answer)
	})
	return m, err
}

func (m *models) answer(ctx context.Context, call scripted.Call) scripted.Reply {
	if m.script.attachments != nil {
		m.script.attachments.Add(int64(len(call.Attachments)))
	}
	reply, takes := m.begin(ctx, call)
	_ = sleep(ctx, takes) // If the caller has gone, the reply goes nowhere.
	m.mu.Lock()
	defer m.mu.Unlock()
	m.seen.inFlight--
	m.seen.lastEnd = time.Now()
	return reply
}

func (m *models) begin(ctx context.Context, call scripted.Call) (scripted.Reply, time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// This value is a pointer, and each accepted connection has its own.
	m.connections[ctx.Value(http.LocalAddrContextKey)] = true
	t, before := &m.seen, m.seen.calls
	t.calls, t.inFlight, t.connections, t.lastStart = before+1, t.inFlight+1, len(m.connections), time.Now()
	t.mostInFlight = max(t.mostInFlight, t.inFlight)
	if before == 0 {
		t.firstStart = t.lastStart
	}

	if call.Model != reviewerModel {
		if m.script.onDraft != nil {
			m.script.onDraft(call.Prompt, before)
		}
		return scripted.Reply{Text: draft(before)}, m.script.draftTime
	}
	if m.script.rejects != nil && m.script.rejects(call.Prompt) {
		return scripted.Verdict(false, "The second paragraph contradicts the first."), m.script.reviewTime
	}
	return scripted.Verdict(true, "It does the task and meets the criteria."), m.script.reviewTime
}

func (m *models) traffic() traffic {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.seen
}

// forget starts the count again. No call may be in flight.
func (m *models) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.seen, m.connections = traffic{}, map[any]bool{}
}

// expect guards a figure against work that was skipped or repeated.
func (m *models) expect(calls int) error {
	if seen := m.traffic().calls; seen != calls {
		return fmt.Errorf("the models got %d calls for work that needs %d", seen, calls)
	}
	return nil
}

// prose is random words, so that a store gains nothing from drafts that repeat themselves.
var prose = func() string {
	const letters = "eeettaaooiinnsshhrdlcumwfgypb      "
	random, text := rand.New(rand.NewPCG(1, 2)), make([]byte, 1<<20)
	for i := range text {
		text[i] = letters[random.IntN(len(letters))]
	}
	return string(text)
}()

// draft differs for each n, since a repeated draft would not be reviewed again.
func draft(n int) string {
	from := n * draftBytes % (len(prose) - draftBytes)
	return fmt.Sprintf("%08d %s.", n, prose[from:from+draftBytes-10])
}
