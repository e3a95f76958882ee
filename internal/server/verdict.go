package server

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/fault"
)

func (a *api) approve(w http.ResponseWriter, r *http.Request) error {
	var options seenDraft
	return a.changeJob(w, r, &options, func(ctx context.Context, id string) error {
		return a.judge(ctx, id, options, redraft.JudgeOptions{Approved: true})
	})
}

func (a *api) reject(w http.ResponseWriter, r *http.Request) error {
	var options struct {
		seenDraft
		Feedback string `json:"feedback"`
	}
	return a.changeJob(w, r, &options, func(ctx context.Context, id string) error {
		return a.judge(ctx, id, options.seenDraft, redraft.JudgeOptions{Feedback: options.Feedback})
	})
}

// A seenDraft names the draft that a verdict is for.
type seenDraft struct {
	Attempt positive[int] `json:"attempt"`
	// Digest is raw to tell null from absent: null or "" must not approve whichever draft is held.
	Digest json.RawMessage `json:"digest"`
}

func (a *api) judge(ctx context.Context, id string, seen seenDraft, verdict redraft.JudgeOptions) (err error) {
	if verdict.Attempt, err = seen.Attempt.get("attempt"); err != nil {
		return err
	}
	if seen.Digest != nil && (json.Unmarshal(seen.Digest, &verdict.Digest) != nil || verdict.Digest == "") {
		return fault.Invalidf(`"digest" must be the draft's digest as a string, or left out`)
	}
	return a.client.Judge(ctx, id, verdict)
}
