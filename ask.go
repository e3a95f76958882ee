package redraft

import (
	"context"

	"github.com/redraft/redraft/tasks"
)

// Review asks the reviewer about a text that already exists, in this process and with no record.
// A text that does not fit the task's OutputSchema is rejected with no call.
func (c *Client) Review(ctx context.Context, task tasks.Spec, text string) (tasks.Verdict, error) {
	return c.parts.Models.Review(ctx, task, text)
}

// Decide asks the reviewer's model a question directly, in this process and with no record.
// Background may be empty.
func (c *Client) Decide(ctx context.Context, question, background string) (string, error) {
	return c.parts.Models.Decide(ctx, question, background)
}
