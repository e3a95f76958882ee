package redraft

import (
	"context"

	"github.com/redraft/redraft/internal/fault"
)

// An Attachment is an image or a PDF, as it was when its batch was submitted.
type Attachment struct {
	Name string
	// MediaType follows from the content: image/png, image/jpeg, image/webp, image/gif or application/pdf.
	MediaType string
	// Size is in bytes.
	Size int
	// Data is nil in a [Preview].
	Data []byte
}

// Attachment returns the file that a job's Attachments name at an index, counted from 0.
func (c *Client) Attachment(ctx context.Context, jobID string, index int) (Attachment, error) {
	b, id, err := c.findJob(ctx, jobID)
	if err != nil {
		return Attachment{}, err
	}
	job, err := b.view.Job(ctx, id)
	if err != nil {
		return Attachment{}, err
	}
	if index < 0 || index >= len(job.Attachments) {
		return Attachment{}, fault.NotFoundf("job %s has no attachment at index %d; it has %d", id, index, len(job.Attachments))
	}
	files, err := b.ledger.Attachments(ctx, id.Batch, job.Attachments[index])
	if err != nil {
		return Attachment{}, err
	}
	file := files[0]
	return Attachment{Name: file.Name, MediaType: file.MediaType, Size: len(file.Data), Data: file.Data}, nil
}
