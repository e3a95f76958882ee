package cli

import (
	"context"
	"io"
	"io/fs"
	"os"

	"github.com/redraft/redraft/internal/charset"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/spec"
)

// hasUnreadText reports whether text was piped or redirected into file. It reads none of it, because a
// shell loop around this command may be reading the same input.
func hasUnreadText(file *os.File) bool {
	info, err := file.Stat()
	switch {
	case err != nil:
		return false
	case info.Mode().IsRegular():
		at, err := file.Seek(0, io.SeekCurrent)
		return err == nil && at < info.Size()
	}
	return info.Mode()&fs.ModeNamedPipe != 0 && pipeHasText(file)
}

// readText reads one byte past the limit, which is enough for the text to be refused. It decodes what
// Windows programs write. Text in no one encoding, as a diff may be, is reviewed as it is.
func readText(path string) (string, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return "", err
		}
		defer file.Close()
	}
	raw, err := io.ReadAll(io.LimitReader(file, spec.MaxTaskBytes+1))
	if err != nil || len(raw) > spec.MaxTaskBytes {
		return string(raw), err
	}
	if text, err := charset.Decode(raw); err == nil {
		return text, nil
	}
	return string(raw), nil
}

// readInput lets an interrupt end a read that may wait on a terminal or a pipe for ever.
func readInput[T any](ctx context.Context, read func() (T, error)) (nothing T, _ error) {
	var input T
	done := make(chan error, 1)
	go func() {
		var err error
		input, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return input, fault.Invalid(err)
	case <-ctx.Done():
		return nothing, ctx.Err()
	}
}
