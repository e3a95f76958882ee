package ledger

import (
	"context"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model"
)

// An AttachmentRef is the text under a [loop.AttachmentKey]. It follows from the content alone, so it stands
// for the content in a batch's digest and in reuse.
type AttachmentRef struct {
	MediaType string `json:"media_type"`
	Blob      string `json:"blob"`
}

// Encode returns the stored form.
func (r AttachmentRef) Encode() []byte { return encode(r) }

// Attachments reads some of a batch's attachments, by the names that its tasks have for them.
func (l *Ledger) Attachments(ctx context.Context, batch string, names ...string) ([]model.Attachment, error) {
	var attachments []model.Attachment
	for _, name := range names {
		key, texts := loop.AttachmentKey(name), loop.Texts{}
		if err := l.Fetch(ctx, batch, texts, key); err != nil {
			return nil, err
		}
		var ref AttachmentRef
		if err := decodeInput(key, texts, &ref); err != nil {
			return nil, err
		}
		err := l.Blobs(batch)(ctx, []string{ref.Blob}, func(_ string, content []byte) error {
			attachments = append(attachments, model.Attachment{Name: name, MediaType: ref.MediaType, Data: content})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return attachments, nil
}
