// Package e2e tests Redraft's programs from outside, as real processes with scripted models.
//
// A word such as #7 in a task is its tag, by which a script knows the task's calls.
package e2e

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

func TestMain(m *testing.M) { rig.Main(m) }

// The exit codes.
const (
	ok           = 0
	cannotWork   = 1
	badInput     = 2
	unsuccessful = 3
	needsPerson  = 4
	interrupted  = 130
)

// Scripted failures, one of each class that needs no waiting.
var (
	filtered = scripted.Reply{Finish: "content_filter"}
	badKey   = scripted.Reply{Status: http.StatusUnauthorized, Text: "Incorrect API key provided"}
	broken   = scripted.Reply{Status: http.StatusInternalServerError, Text: "The server had an error"}
)

func anyDraft(c rig.Call) bool    { return !c.WantsVerdict }
func firstDraft(c rig.Call) bool  { return !c.WantsVerdict && c.Nth == 1 }
func anyReview(c rig.Call) bool   { return c.WantsVerdict }
func firstReview(c rig.Call) bool { return c.WantsVerdict && c.Nth == 1 }

// byTag fails the drafts of #fails, rejects those of #poor, and the first of #mends.
func byTag(_ context.Context, c rig.Call) scripted.Reply {
	switch {
	case c.Tag == "#fails":
		return filtered
	case c.WantsVerdict && (c.Tag == "#poor" || c.Tag == "#mends" && c.Nth == 1):
		return scripted.Verdict(false, fmt.Sprint("Fault ", c.Nth))
	}
	return c.Oblige()
}

// answer gives the calls that match one reply, and obliges the rest.
func answer(match func(rig.Call) bool, reply scripted.Reply) rig.Script {
	return func(_ context.Context, c rig.Call) scripted.Reply {
		if match(c) {
			return reply
		}
		return c.Oblige()
	}
}

// parallel returns a rig in local mode, for what does not depend on the back end.
func parallel(t *testing.T) *rig.Rig {
	t.Parallel()
	return rig.New(t)
}

func needShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its checks are for a POSIX shell")
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func holds(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func lacks(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%s holds %q:\n%q", what, part, text)
		}
	}
}

func costs(t *testing.T, what string, got *float64, want float64) {
	t.Helper()
	if got == nil {
		t.Errorf("%s is not known, want $%g", what, want)
	} else if math.Abs(*got-want) > 1e-9 {
		t.Errorf("%s is $%g, want $%g", what, *got, want)
	}
}

func each[T, U any](items []T, pick func(T) U) []U {
	picked := make([]U, len(items))
	for i, item := range items {
		picked[i] = pick(item)
	}
	return picked
}

// outcomes sums jobs up as "approved/2 running:check/1": state, stage and attempts.
func outcomes(jobs []tasks.Job) string {
	return strings.Join(each(jobs, func(job tasks.Job) string {
		return fmt.Sprint(strings.TrimSuffix(string(job.State)+":"+string(job.Stage), ":"), "/", job.Attempts)
	}), " ")
}

// all is the outcomes of n jobs that fared alike.
func all(n int, outcome string) string { return strings.Join(slices.Repeat([]string{outcome}, n), " ") }

// tags sums calls up as "#1 #2 #2", sorted.
func tags(calls []rig.Call) string {
	return strings.Join(slices.Sorted(slices.Values(each(calls, func(c rig.Call) string { return c.Tag }))), " ")
}

// runJSON runs a command that waits, and returns the jobs that it printed.
func runJSON(r *rig.Rig, code int, args ...string) []tasks.Job {
	return rig.Lines[tasks.Job](r.Run(append(args, "--json")...).Exits(code))
}

func batchOf(job tasks.Job) string {
	batch, _, _ := strings.Cut(job.ID, ".")
	return batch
}
