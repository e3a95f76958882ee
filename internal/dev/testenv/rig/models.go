package rig

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/scripted"
)

// A Call is one request to the scripted models.
type Call struct {
	scripted.Call
	// Tag is the first word such as #7 or #intro in the prompt. Only context files and criteria
	// come before the task, so a tag in a task tells its calls from others. Redraft's own pings have none.
	Tag string
	// Nth counts the drafts, or the reviews, that were asked for with this tag, from 1.
	Nth int
	At  time.Time
	// PID and ConfigDir are those of the stand-in claude, if the call came through one.
	PID       int
	ConfigDir string
}

// Draft is what the worker answers by default: "draft 1 of #7".
func (c Call) Draft() string { return "draft " + strconv.Itoa(c.Nth) + " of " + c.Tag }

// Oblige gives the default answer: a new draft, or an approval.
func (c Call) Oblige() scripted.Reply {
	if c.WantsVerdict {
		return scripted.Verdict(true, "Good.")
	}
	return scripted.Reply{Text: c.Draft()}
}

// A Script answers calls, many at once. Its context ends when the caller goes away.
type Script func(context.Context, Call) scripted.Reply

// Models answers for the worker and for the stand-in claude, and records every call.
type Models struct {
	// URL is an OpenAI-compatible base URL.
	URL string

	mu     sync.Mutex
	script Script
	calls  []Call
	counts map[kind]int
}

type kind struct {
	tag    string
	review bool
}

var tagPattern = regexp.MustCompile(`#[\w-]+`)

func startModels(t testing.TB) *Models {
	t.Helper()
	m := &Models{counts: map[kind]int{}}
	server, err := scripted.Start(m.answer)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	m.URL = server.URL
	return m
}

func (m *Models) answer(ctx context.Context, request scripted.Call) scripted.Reply {
	call := Call{Call: request, Tag: tagPattern.FindString(request.Prompt), At: time.Now()}
	call.PID, _ = strconv.Atoi(request.Header.Get("Claude-Pid"))
	call.ConfigDir = request.Header.Get("Claude-Config-Dir")

	m.mu.Lock()
	m.counts[kind{call.Tag, call.WantsVerdict}]++
	call.Nth = m.counts[kind{call.Tag, call.WantsVerdict}]
	m.calls = append(m.calls, call)
	script := m.script
	m.mu.Unlock()

	if script == nil {
		return call.Oblige()
	}
	return script(ctx, call)
}

// Script sets how calls are answered from now on. Nil, as at first, means [Call.Oblige].
func (m *Models) Script(script Script) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = script
}

// Calls returns every call so far, in order of arrival.
func (m *Models) Calls() []Call {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.calls)
}

// Drafts returns the calls for a draft: those with the tags, or all but pings.
func (m *Models) Drafts(tags ...string) []Call { return m.only(false, tags) }

// Reviews returns the calls for a verdict, likewise.
func (m *Models) Reviews(tags ...string) []Call { return m.only(true, tags) }

func (m *Models) only(reviews bool, tags []string) []Call {
	return slices.DeleteFunc(m.Calls(), func(c Call) bool {
		return c.WantsVerdict != reviews || c.Tag == "" || len(tags) > 0 && !slices.Contains(tags, c.Tag)
	})
}

// A Hold keeps calls in flight until a test lets them go.
type Hold struct {
	t        testing.TB
	released chan struct{}
	// Release lets every call go on, now and later.
	Release func()

	mu      sync.Mutex
	waiting int
}

// NewHold returns a hold for a script to wait at.
func NewHold(t testing.TB) *Hold {
	h := &Hold{t: t, released: make(chan struct{})}
	h.Release = sync.OnceFunc(func() { close(h.released) })
	return h
}

// Hold has the calls that match wait, and then obliges every call.
func (r *Rig) Hold(match func(Call) bool) *Hold {
	h := NewHold(r.t)
	r.Script(func(ctx context.Context, call Call) scripted.Reply {
		if match(call) {
			h.Wait(ctx)
		}
		return call.Oblige()
	})
	return h
}

// Wait blocks a script until the hold is released or the caller has gone.
func (h *Hold) Wait(ctx context.Context) {
	h.add(1)
	defer h.add(-1)
	select {
	case <-h.released:
	case <-ctx.Done():
	}
}

// Await waits until exactly n calls are held. Zero, with no release, means that all were cut off.
func (h *Hold) Await(n int) {
	h.t.Helper()
	testenv.Eventually(h.t, strconv.Itoa(n)+" calls are in flight", func() bool { return h.add(0) == n })
}

func (h *Hold) add(delta int) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.waiting += delta
	return h.waiting
}
