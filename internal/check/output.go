package check

import (
	"bytes"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/redraft/redraft/internal/textutil"
)

const (
	maxOutput = 16 << 10
	omission  = "\n[... output omitted ...]\n"
)

// output keeps the head and tail of what a check prints, in bounded memory. What comes before startLine is
// the sandbox's own output, and is dropped once that line arrives.
type output struct {
	// started is closed at startLine.
	started   chan struct{}
	startedAt time.Time

	head, tail []byte
	// size counts the bytes since startLine, kept or not.
	size int
}

func newOutput() *output { return &output{started: make(chan struct{})} }

func (o *output) start() {
	o.tail, o.startedAt = nil, time.Now()
	close(o.started)
}

// Write implements [io.Writer].
func (o *output) Write(data []byte) (int, error) {
	size := len(data)
	if o.startedAt.IsZero() {
		o.tail = append(o.tail, data...)
		_, rest, _ := bytes.Cut(o.tail, []byte(startLine))
		var found bool
		if _, data, found = bytes.Cut(rest, []byte("\n")); !found {
			o.trimTail()
			return size, nil
		}
		o.start()
	}
	o.size += len(data)
	room := min(len(data), maxOutput-len(o.head))
	o.head = append(o.head, data[:room]...)
	o.tail = append(o.tail, data[room:]...)
	o.trimTail()
	return size, nil
}

// trimTail waits until the tail has doubled, so that small writes cost no copy each.
func (o *output) trimTail() {
	if len(o.tail) > 2*maxOutput {
		o.tail = o.tail[:copy(o.tail, o.tail[len(o.tail)-maxOutput:])]
	}
}

// text returns the output followed by note, as plain and valid UTF-8 of maxOutput bytes at most. Models,
// pages and [findMissing] all read it, and none of them is a terminal.
func (o *output) text(note string) string {
	plain := func(printed []byte) string { return textutil.Plain(clean(string(printed))) }
	share := (maxOutput - len(omission)) / 2
	if o.size > len(o.head)+len(o.tail) {
		return head(plain(o.head), share) + omission + tail(plain(o.tail)+note, share)
	}
	all := plain(slices.Concat(o.head, o.tail)) + note
	if len(all) <= maxOutput {
		return all
	}
	return head(all, share) + omission + tail(all, share)
}

// clean replaces each NUL and each byte that is not UTF-8.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		if r == 0 {
			return utf8.RuneError
		}
		return r
	}, text)
}

// head and tail cut valid text between characters.
func head(text string, size int) string {
	return strings.ToValidUTF8(text[:min(size, len(text))], "")
}

func tail(text string, size int) string {
	return strings.ToValidUTF8(text[max(0, len(text)-size):], "")
}

// summary fits the end of some output into an error message.
func summary(text string) string { return tail(strings.Join(strings.Fields(text), " "), 400) }
