// Package display draws batches and jobs for a person.
//
// Whatever a model or an input file wrote goes through [Clean] first, so it cannot move the cursor,
// retitle the window or hide part of itself.
package display

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// A Screen is stdout or stderr. It is safe for concurrent use.
type Screen struct {
	terminal, colour bool
	width            int

	mu      sync.Mutex
	to      io.Writer // The file, or the progress bar while that is drawn on it.
	failure error
}

// New returns the Screen for a file. It uses colour only on a terminal, and only if NO_COLOR is unset.
func New(file *os.File) *Screen {
	s := &Screen{to: file, width: 120}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil {
		s.terminal = true
		if width > 0 {
			s.width = width
		}
		s.colour = os.Getenv("NO_COLOR") == "" && s.animated() && enableEscapes(file)
	}
	return s
}

// animated reports whether lines can be drawn again.
func (s *Screen) animated() bool { return s.terminal && os.Getenv("TERM") != "dumb" }

// Write passes bytes on as they are.
func (s *Screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n, err := s.to.Write(p)
	if s.failure == nil {
		s.failure = err
	}
	return n, err
}

// Err returns the first failure to write, which [Screen.Printf] does not report.
func (s *Screen) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

// redirect sends later writes to another writer, and returns the previous one.
func (s *Screen) redirect(to io.Writer) io.Writer {
	s.mu.Lock()
	defer s.mu.Unlock()
	to, s.to = s.to, to
	return to
}

// Printf does not clean its text, so pass users' and models' text through [Clean] first.
func (s *Screen) Printf(format string, args ...any) { fmt.Fprintf(s, format, args...) }

// Warn prints a warning.
func (s *Screen) Warn(message string) {
	s.Printf("%s %s\n", s.Paint(Yellow, "warning:"), Clean(message))
}

// Data returns a writer for results, which must end with a newline. A file or a pipe gets them byte
// for byte, and a terminal gets them cleaned.
func (s *Screen) Data() io.Writer {
	if !s.terminal {
		return s
	}
	return &cleaner{to: s}
}

// Text prints a result, and ends its last line.
func (s *Screen) Text(text string) error {
	_, err := io.WriteString(s.Data(), strings.TrimSuffix(text, "\n")+"\n")
	return err
}

// A Style is an SGR parameter.
type Style string

// The styles in use.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Paint styles text, if the screen has colour.
func (s *Screen) Paint(style Style, text string) string {
	if !s.colour || style == Plain {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}
