// Package charset finds out how a text file is encoded, and refuses what it could only misread.
// It also cuts text between characters.
package charset

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// An Encoding is a way to write text as bytes. Its value is its usual name.
type Encoding string

// The encodings that [Detect] knows.
const (
	UTF8        Encoding = "UTF-8"
	UTF16LE     Encoding = "UTF-16LE"
	UTF16BE     Encoding = "UTF-16BE"
	Windows1252 Encoding = "Windows-1252"
)

// An Error says why some bytes are not text in a known encoding.
type Error struct {
	// Line counts from 1. It is 0 when the fault is with the file as a whole.
	Line    int
	Message string
}

func (e *Error) Error() string { return e.Message }

const utf8Mark = "\xef\xbb\xbf"

// Detect reads all of r, in constant memory, because the one byte that tells Windows-1252 from
// UTF-8 may be the last. Bytes that are no text give an [*Error].
func Detect(r io.Reader) (Encoding, error) {
	buffered := bufio.NewReaderSize(r, 64<<10)
	head, err := buffered.Peek(4096)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	if wide := wideEncoding(head); wide != "" {
		return wide, checkWide(buffered, wide)
	}
	marked := bytes.HasPrefix(head, []byte(utf8Mark))
	found, err := takeCensus(buffered)
	if err != nil {
		return "", err
	}
	return found.encoding(marked)
}

// Named returns the encoding that web browsers know by a name, such as "windows-1250" or "shift_jis".
func Named(name string) (Encoding, error) {
	if _, err := htmlindex.Get(name); err != nil {
		return "", fmt.Errorf("%.40q is no known encoding; give a name such as windows-1250, iso-8859-9, macintosh or shift_jis", name)
	}
	return Encoding(name), nil
}

// Reader returns the text of r as UTF-8, without a byte-order mark.
func (e Encoding) Reader(r io.Reader) io.Reader {
	var from encoding.Encoding
	switch e {
	case UTF16LE:
		from = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case UTF16BE:
		from = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case Windows1252:
		from = charmap.Windows1252
	case UTF8, "":
		from = unicode.UTF8BOM
	default:
		from, _ = htmlindex.Get(string(e)) // Named has checked it.
		return transform.NewReader(r, unicode.BOMOverride(from.NewDecoder()))
	}
	return from.NewDecoder().Reader(r)
}

// Decode returns data as UTF-8 text.
func Decode(data []byte) (string, error) {
	found, err := Detect(bytes.NewReader(data))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(found.Reader(bytes.NewReader(data)))
	return string(text), err
}
