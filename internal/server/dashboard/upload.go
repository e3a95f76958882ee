package dashboard

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/server/remote"
	"github.com/redraft/redraft/internal/spec"
)

const (
	maxUploadBytes   = 16 << 20
	maxFileNameBytes = 255
	// partBytes is what each part of a form counts for besides its text, so that their number is bounded too.
	partBytes = 1 << 10
)

var (
	errUploadTooLarge = fault.Invalidf("the file is over %d MiB; split it, or remove the columns and sheets that the task does not need", maxUploadBytes>>20)
	errTextTooLong    = fault.Invalidf("the form holds over %d MiB of text, and a task may have %s; go back and shorten it", maxFormBytes>>20, spec.SizeLimit)
)

// An uploadedFile is a table as the browser sent it.
type uploadedFile struct {
	name string
	data []byte
	// digest is of the name and the data.
	digest string
}

// readUpload reads a multipart form into r.PostForm, and returns its file, if it has one. The file comes
// last in the page, so what was typed has been read even if the file is refused.
func readUpload(r *http.Request, parts *multipart.Reader) (file *uploadedFile, err error) {
	r.PostForm = url.Values{}
	tooLarge := r.ContentLength > maxUploadBytes+maxFormBytes
	if tooLarge && r.Header.Get("Expect") != "" {
		return nil, errUploadTooLarge // The client asked before sending.
	}
	for room := maxFormBytes; ; {
		part, err := parts.NextPart()
		if err == io.EOF { // Not errors.Is: a form that is cut short gives a wrapped EOF.
			return file, nil
		} else if err != nil {
			return nil, brokeOff(err)
		}
		if room -= partBytes + len(part.FormName()); room < 0 {
			return nil, errTextTooLong
		}
		switch {
		case part.FileName() == "":
			text, err := readPart(part, room, errTextTooLong)
			if err != nil {
				return nil, err
			}
			room -= len(text)
			r.PostForm.Set(part.FormName(), string(text))
		case tooLarge:
			return nil, errUploadTooLarge
		default:
			data, err := readPart(part, maxUploadBytes, errUploadTooLarge)
			if err != nil {
				return nil, err
			}
			file = newUploadedFile(part.FileName(), data)
		}
	}
}

func readPart(part io.Reader, most int, tooLong error) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(part, int64(most)+1))
	switch {
	case err != nil:
		return nil, brokeOff(err)
	case len(data) > most:
		return nil, tooLong
	}
	return data, nil
}

func brokeOff(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return remote.ErrTooSlow
	}
	return fault.Invalidf("the form did not arrive whole; send it again: %w", err)
}

func newUploadedFile(name string, data []byte) *uploadedFile {
	// The end of a name has its extension.
	name = strings.Clone(strings.ToValidUTF8(name[max(0, len(name)-maxFileNameBytes):], "?"))
	return &uploadedFile{name, data, fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, sha256.Sum256(data), name)))}
}
