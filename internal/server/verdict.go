package server

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/redraft/redraft"
)

func (a *api) approve(w http.ResponseWriter, r *http.Request) error {
	var options struct {
		seenDraft
		Text json.RawMessage `json:"text"`
	}
	return a.changeJob(w, r, &options, func(ctx context.Context, id string) error {
		verdict, err := options.verdict()
		if err != nil {
			return err
		}
		text, err := optionalText("text", options.Text)
		switch {
		case err != nil:
			return err
		case text != "":
			return a.client.Edit(ctx, id, redraft.EditOptions{Text: text, Digest: verdict.Digest, Attempt: verdict.Attempt})
		}
		verdict.Approved = true
		return a.client.Judge(ctx, id, verdict)
	})
}

func (a *api) reject(w http.ResponseWriter, r *http.Request) error {
	var options struct {
		seenDraft
		Feedback string `json:"feedback"`
	}
	return a.changeJob(w, r, &options, func(ctx context.Context, id string) error {
		verdict, err := options.verdict()
		if err != nil {
			return err
		}
		verdict.Feedback = options.Feedback
		return a.client.Judge(ctx, id, verdict)
	})
}

// A seenDraft names the draft that a verdict is for.
type seenDraft struct {
	Attempt positive[int]   `json:"attempt"`
	Digest  json.RawMessage `json:"digest"`
}

// verdict returns options with the draft's attempt and digest. The caller adds the approval or the feedback.
func (seen seenDraft) verdict() (verdict redraft.JudgeOptions, err error) {
	if verdict.Attempt, err = seen.Attempt.get("attempt"); err == nil {
		verdict.Digest, err = optionalText("digest", seen.Digest)
	}
	return verdict, err
}
