// Package attachment decides whether a file is an image or a PDF that the models can be shown. It goes by
// the content and never by the name, because a provider may answer a broken picture as if there were none.
package attachment

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// The limits keep a request within the 32 MB that Claude takes, once its attachments are in base64.
const (
	maxPerJob     = 20
	maxJobBytes   = 20e6
	maxImageBytes = 10e6
)

const pdfType = "application/pdf"

// A File is an image or a PDF that has been validated.
type File struct {
	Name string
	// MediaType is image/png, image/jpeg, image/webp, image/gif or application/pdf.
	MediaType string
	Data      []byte
}

// IsPDF tells a PDF from an image.
func (a File) IsPDF() bool { return a.MediaType == pdfType }

// Read reads and validates one attachment, in bounded memory. The error is worded to follow its name.
func Read(name string, r io.Reader) (File, error) {
	var content bytes.Buffer
	if _, err := content.ReadFrom(io.LimitReader(r, maxJobBytes+1)); err != nil {
		return File{}, err
	}
	a := File{Name: name, MediaType: http.DetectContentType(content.Bytes()), Data: content.Bytes()}
	switch format, isImage := imageFormats[a.MediaType]; {
	case isImage:
		return a, format.validate(a.Data)
	case a.IsPDF():
		return a, validatePDF(a.Data)
	}
	return a, unsupported(a.Data)
}

// CheckCount refuses a job that names too many attachments.
func CheckCount(files int) error {
	if files > maxPerJob {
		return fmt.Errorf("names %d files, and a job may have %d; make a job of each with --each", files, maxPerJob)
	}
	return nil
}

// CheckTotal refuses a job whose attachments are too large together. The error is worded to follow the last one's name.
func CheckTotal(size int) error {
	if size > maxJobBytes {
		return fmt.Errorf("takes the job's attachments past their limit of %g MB; attach fewer or smaller files", maxJobBytes/1e6)
	}
	return nil
}

// Tokens guesses what the file adds to the input of a call.
func (a File) Tokens() int {
	if format, isImage := imageFormats[a.MediaType]; isImage {
		return format.tokens(a.Data)
	}
	return pdfTokens(a.Data)
}

// unsupported says what a file is, if it is one that people often attach, and what to do about it.
func unsupported(data []byte) error {
	const convert = ", which the models do not take; save it as JPEG or PNG"
	head := data[:min(len(data), 1024)]
	has := func(at int, mark string) bool { return len(head) >= at && bytes.HasPrefix(head[at:], []byte(mark)) }
	switch {
	case len(data) == 0:
		return errors.New("is empty; copy or download it again")
	case has(4, "ftyphei"), has(4, "ftypmif1"), has(4, "ftypavi"):
		return errors.New("is a HEIC or AVIF image" + convert)
	case has(0, "II*\x00"), has(0, "MM\x00*"):
		return errors.New("is a TIFF or raw image" + convert)
	case has(0, "BM") && has(6, "\x00\x00\x00\x00"):
		return errors.New("is a BMP image" + convert)
	case bytes.Contains(head, []byte("<svg")):
		return errors.New("is an SVG drawing" + convert)
	case has(0, "PK\x03\x04"), has(0, "\xd0\xcf\x11\xe0"):
		return errors.New("is an office document or an archive, which the models do not take; export it as PDF")
	}
	return errors.New("is not a PNG, JPEG, WebP, GIF or PDF file; convert it to one, or give text with context_files")
}
