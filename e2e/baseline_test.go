//go:build unix

package e2e

import (
	"context"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

// scriptTask is a task that writes new.sh in a small project, and whose drafts are script.
func scriptTask(r *rig.Rig, script, check string) []string {
	r.WriteFile("project/a.txt", "a")
	r.Script(func(context.Context, rig.Call) scripted.Reply {
		return scripted.Reply{Text: "```sh\n#!/bin/sh\n" + script + "\n```"}
	})
	return []string{"#1", "--workspace", "project", "--output-file", "new.sh", "--check", check, "--no-review", "--max-retries", "0"}
}

func TestACheckThatCannotPassIsRefusedBeforeAnyDraft(t *testing.T) {
	r := parallel(t)
	r.Run(append([]string{"run"}, scriptTask(r, "true", "absent-tool new.sh")...)...).Exits(badInput).Says("fails on the untouched project", "absent-tool")
	same(t, "calls", len(r.Calls()), 0)
	same(t, "batches", len(r.Batches()), 0)

	r.Run(append([]string{"run"}, scriptTask(r, "test -s a.txt", "./new.sh")...)...).Exits(ok)
}

func TestOnlyTheUntouchedProjectPausesChecks(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Serve("worker")
		posing := r.Enqueue(scriptTask(r, "absent-tool", "./new.sh")...)
		r.AwaitCount(posing, 1, tasks.Rejected)

		id := r.Enqueue(scriptTask(r, "true", "absent-tool new.sh")...)
		same(t, "reason", r.Finish(id, needsPerson).ReasonCode, tasks.ReasonSandbox)
		same(t, "jobs", outcomes(r.Jobs(id)), "queued:check/1")
	})
}
