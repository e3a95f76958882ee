package cli

import (
	"io"
	"io/fs"
	"os"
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
