package export

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
)

// A spool keeps a table's lines in a temporary file.
type spool struct {
	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "redraft-table-")
	if err != nil {
		return nil, fmt.Errorf("a table needs a temporary file; set TMPDIR to a folder that can be written: %w", err)
	}
	_ = os.Remove(file.Name()) // Where an open file can be removed, even a killed process leaves nothing behind.
	buffer := bufio.NewWriter(file)
	return &spool{file, buffer, gob.NewEncoder(buffer)}, nil
}

func (s *spool) close() {
	s.file.Close()
	os.Remove(s.file.Name())
}

func (s *spool) add(l line) error { return s.encoder.Encode(l) }

// lines yields what was added, once.
func (s *spool) lines(yield func(line, error) bool) {
	err := s.buffer.Flush()
	if err == nil {
		_, err = s.file.Seek(0, io.SeekStart)
	}
	for decoder := gob.NewDecoder(s.file); err == nil; {
		var next line
		if err = decoder.Decode(&next); err == nil && !yield(next, nil) {
			return
		}
	}
	if !errors.Is(err, io.EOF) {
		yield(line{}, err)
	}
}
