package submit

import (
	"cmp"
	"context"
	"fmt"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/taskpath"
	"github.com/redraft/redraft/internal/tree"
)

// An Attached is what a submission remembers of an attachment once its content has gone to the sink.
type Attached struct {
	Name, MediaType string
	Bytes           int
	tokens          int
}

// encodeAttachments writes those of a job's attachments that are new, with one in memory at a time.
func (e *encoder) encodeAttachments(ctx context.Context, u unit, step int) error {
	size := 0
	for _, name := range u.Tasks[step].Attachments {
		if _, staged := e.in.attached[name]; !staged {
			file, err := e.in.folder.ReadAttachment(name)
			if err != nil {
				return e.in.refuse(u, step, err)
			}
			e.in.attached[name] = Attached{name, file.MediaType, len(file.Data), file.Tokens()}
			ref := ledger.AttachmentRef{MediaType: file.MediaType, Blob: tree.Hash(file.Data)}
			if err := cmp.Or(ctx.Err(), e.putBlob(ctx, ref.Blob, file.Data)); err != nil {
				return err
			}
			if err := e.put(ctx, loop.AttachmentKey(name), ref.Encode()); err != nil {
				return err
			}
		}
		size += e.in.attached[name].Bytes
		if err := taskpath.CheckAttached(name, size); err != nil {
			return e.in.refuse(u, step, err)
		}
	}
	return nil
}

// putBlob writes content once, however many names it has.
func (e *encoder) putBlob(ctx context.Context, hash string, content []byte) error {
	if e.blobs[hash] {
		return nil
	}
	e.blobs[hash] = true
	return e.sink.PutBlob(ctx, hash, content)
}

// refuse marks an error as invalid input, and says which row or job it is about.
func (in *input) refuse(u unit, step int, err error) error {
	place := fmt.Sprint("job ", u.First+step)
	if in.Plan.Rows {
		place = fmt.Sprint("row ", (u.First-1)/in.Plan.Width()+1)
	}
	return fault.Invalidf("%s: %w", place, err)
}
