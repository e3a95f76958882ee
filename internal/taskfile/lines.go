package taskfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/redraft/redraft/internal/spec"
)

// maxRawBytes bounds one task or row as it is written, where an escape can take six bytes for one.
const maxRawBytes = 8 * spec.MaxTaskBytes

// A lineReader yields lines that end in LF, CRLF or CR, without the ending.
type lineReader struct {
	scanner *bufio.Scanner
	number  int // Of the line last returned.
}

func newLineReader(r io.Reader) *lineReader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), maxRawBytes)
	scanner.Split(splitLine)
	return &lineReader{scanner: scanner}
}

// next returns [io.EOF] after the last line.
func (r *lineReader) next() (string, error) {
	if r.scanner.Scan() {
		r.number++
		// Files that were joined end to end have a byte-order mark at each seam.
		return strings.TrimPrefix(r.scanner.Text(), "\ufeff"), nil
	}
	switch err := r.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", tooLarge(r.number + 1)
	case err != nil:
		return "", err
	}
	return "", io.EOF
}

func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

// eachLine makes an entry of every line that is not blank. One bad line does not hide the next.
func eachLine(src *source, read func(line string, number int) (*value, error)) entries {
	return func(yield func(*value, error) bool) {
		lines := newLineReader(src.text())
		for {
			line, err := lines.next()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, err)
				}
				return
			}
			if !isBlank(line) && !yield(read(line, lines.number)) {
				return
			}
		}
	}
}

// textTask is one line of a plain list.
func textTask(line string, number int) (*value, error) {
	task := &value{kind: kindText, text: strings.TrimSpace(line), line: number}
	return &value{kind: kindObject, line: number, members: []member{{"task", number, task}}}, nil
}

// isBlank reports whether text is white space, or the Ctrl-Z with which old Windows programs end a file.
func isBlank(text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || text == "\x1a"
}
