package model

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"io"
)

// Placeholder stands for an attachment's data in a JSON document until [Inline] replaces it. It is random,
// so no prompt holds it.
var Placeholder = rand.Text()

// Inline returns the document, and its size, with each attachment's data in base64 in place of the next
// [Placeholder]. The data is encoded as it is read, so a call holds no copy of it.
func Inline(document []byte, attachments []Attachment) (_ io.Reader, size int64) {
	var pieces []io.Reader
	for _, attachment := range attachments {
		var before []byte
		before, document, _ = bytes.Cut(document, []byte(Placeholder))
		pieces = append(pieces, bytes.NewReader(before), &base64Reader{data: attachment.Data})
		size += int64(len(before) + base64.StdEncoding.EncodedLen(len(attachment.Data)))
	}
	return io.MultiReader(append(pieces, bytes.NewReader(document))...), size + int64(len(document))
}

type base64Reader struct {
	data    []byte
	encoded bytes.Buffer
}

func (r *base64Reader) Read(p []byte) (int, error) {
	const chunk = 3 << 12 // A multiple of three needs no padding.
	if r.encoded.Len() == 0 {
		n := min(len(r.data), chunk)
		r.encoded.Reset()
		r.encoded.Write(base64.StdEncoding.AppendEncode(r.encoded.AvailableBuffer(), r.data[:n]))
		r.data = r.data[n:]
	}
	return r.encoded.Read(p)
}
