package display

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes asks the console to obey colour codes, which an old one refuses. Its code page does
// not matter: Go writes to a console in UTF-16, and to files and pipes in UTF-8.
func enableEscapes(file *os.File) bool {
	console, mode := windows.Handle(file.Fd()), uint32(0)
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
