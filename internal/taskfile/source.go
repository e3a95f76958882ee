package taskfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/redraft/redraft/internal/charset"
	"github.com/redraft/redraft/internal/workbook"
)

const maxPipeBytes = 1 << 30

// A source is an input that can be read any number of times, also at once, as UTF-8 or as
// the rows of a sheet.
type source struct {
	name     string // As errors say it.
	data     io.ReaderAt
	size     int64
	encoding charset.Encoding
	// sheet is set for a workbook, which has no text.
	sheet *workbook.Sheet
	// otherSheets lists the other visible sheets, if the user named none.
	otherSheets string
	// oneLine is set for JSON without line breaks, whose values all have the line 0.
	oneLine bool

	// dir is the folder that the source's context files are in.
	dir  string
	file *os.File
	// opened is the file's state when it was opened. It is nil for a copy, which cannot change.
	opened fs.FileInfo
	// scratch is a copy that is still to be removed.
	scratch string
	// report takes notes. It is nil once the input has been validated.
	report *report
}

// An origin says where a source is.
type origin struct {
	path  string // "-" is stdin.
	name  string // Stands for the path, if it is set.
	sheet string
}

func openSource(from origin, stdin io.Reader, stated charset.Encoding, report *report) (*source, error) {
	path := from.path
	src := &source{name: cmp.Or(from.name, path), dir: ".", report: report}
	var err error
	if path == "-" {
		src.name = cmp.Or(from.name, "stdin")
		err = src.spool(stdin)
	} else {
		err = src.open(path)
	}
	if err == nil {
		src.dir, err = filepath.Abs(src.dir)
	}
	isWorkbook := false
	if err == nil {
		isWorkbook, err = src.isWorkbook()
	}
	if isWorkbook {
		err = src.openSheet(from.sheet)
	} else if err == nil {
		err = src.inspect(stated)
	}
	if err != nil {
		src.close()
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == path {
			err = fmt.Errorf("cannot be read: %w", pathErr.Err)
		}
		return nil, locate(src.name, err)[0]
	}
	return src, nil
}

func memorySource(name string, data []byte, report *report) (*source, error) {
	src := &source{name: name, data: bytes.NewReader(data), size: int64(len(data)), report: report}
	if err := src.inspect(""); err != nil {
		return nil, locate(name, err)[0]
	}
	return src, nil
}

func (s *source) open(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() {
		s.file, s.data, s.size, s.opened, s.dir = file, file, info.Size(), info, filepath.Dir(path)
		return nil
	}
	defer file.Close()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("is a folder, not a file")
	}
	return s.spool(file)
}

// spool copies what can be read only once.
func (s *source) spool(r io.Reader) error {
	if r == nil {
		return errors.New("is not available here; name a file")
	}
	file, err := os.CreateTemp("", "redraft-input-*")
	if err != nil {
		return fmt.Errorf("cannot be copied to a temporary file: %w", err)
	}
	s.file, s.data = file, file
	// Unlink the open copy where the system allows it, so that even a killed process leaves nothing behind.
	if os.Remove(file.Name()) != nil {
		s.scratch = file.Name()
	}
	s.size, err = io.Copy(file, io.LimitReader(r, maxPipeBytes+1))
	if s.size > maxPipeBytes {
		return errors.New("is past 1 GiB, the limit for a pipe; save it as a file")
	}
	return err
}

// inspect refuses binary files, and finds the encoding of a text file.
func (s *source) inspect(stated charset.Encoding) error {
	head := make([]byte, 8)
	n, _ := s.data.ReadAt(head, 0) // A real failure shows again below.
	if err := refuseBinary(head[:n]); err != nil {
		return err
	}
	if err := s.chooseEncoding(stated); err != nil {
		return err
	}
	return refuseFence(s.head())
}

// text starts a new reading from the top.
func (s *source) text() io.Reader {
	return fullReader{s.encoding.Reader(io.NewSectionReader(s.data, 0, s.size))}
}

// part names the nth task, step or row, where a line cannot.
func (s *source) part(noun string, n int) string {
	if !s.oneLine {
		return ""
	}
	return fmt.Sprint(noun, " ", n)
}

// lineWord is what a message calls one of the source's lines.
func (s *source) lineWord() string {
	if s.sheet != nil {
		return "row"
	}
	return "line"
}

// unchanged guards against enqueuing something other than what was validated.
func (s *source) unchanged() error {
	if s.opened == nil {
		return nil
	}
	now, err := s.file.Stat()
	if err == nil && (now.Size() != s.opened.Size() || !now.ModTime().Equal(s.opened.ModTime())) {
		return errors.New("changed while it was being read; run the command again")
	}
	return err
}

func (s *source) notef(format string, args ...any) {
	if s.report != nil {
		s.report.note(s.name + ": " + fmt.Sprintf(format, args...))
	}
}

func (s *source) close() error {
	if s.file == nil {
		return nil
	}
	err := s.file.Close()
	if s.scratch != "" {
		err = errors.Join(err, os.Remove(s.scratch))
	}
	return err
}

// A fullReader fills the buffer that it is given. Scanners look through their whole buffer after
// each read, so short reads would make a long line take quadratic time.
type fullReader struct{ io.Reader }

func (r fullReader) Read(p []byte) (int, error) {
	n, err := io.ReadFull(r.Reader, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return n, err
}
