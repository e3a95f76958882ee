package charset

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"unicode/utf8"
)

// A census counts the evidence for UTF-8 and for Windows-1252. Nearly any bytes decode as the
// latter, so it has to be argued for.
type census struct {
	valid     int  // Characters of more than one byte that are right as UTF-8.
	surelyUTF bool // One of them would be nonsense as Windows-1252, such as "Ã©".
	stray     int  // Bytes that are wrong as UTF-8.
	strayLine int  // The line of the first.
	undefined bool // One of them means nothing in Windows-1252 either.
	high      int  // Bytes past ASCII.
	crowded   int  // Those with three more right before them, which Western words seldom have.
}

func takeCensus(r *bufio.Reader) (census, error) {
	var c census
	for line, run := 1, 0; ; {
		if plain := skipASCII(r); len(plain) > 0 {
			line, run = line+bytes.Count(plain, []byte("\n")), 0
		}
		char, size, err := r.ReadRune()
		switch {
		case errors.Is(err, io.EOF):
			return c, nil
		case err != nil:
			return c, err
		case char == 0:
			return c, &Error{0, notText}
		case char < utf8.RuneSelf:
			if char == '\n' {
				line++
			}
			run = 0
			continue
		case size > 1:
			c.valid++
			c.surelyUTF = c.surelyUTF || char < 0x100 || char >= 0x2000 && char < 0x3000 || size == 4
		default:
			_ = r.UnreadRune() // Neither call can fail right after ReadRune.
			b, _ := r.ReadByte()
			c.addStray(b, line)
		}
		c.high += size
		if run += size; run > 3 {
			c.crowded += size
		}
	}
}

// skipASCII passes over the buffered bytes that are no evidence, which most are, many times faster
// than ReadRune would. The result is valid until the next read.
func skipASCII(r *bufio.Reader) []byte {
	buffered, _ := r.Peek(r.Buffered()) // Neither call can fail within the buffer.
	n := 0
	for n < len(buffered) && buffered[n] != 0 && buffered[n] < utf8.RuneSelf {
		n++
	}
	_, _ = r.Discard(n)
	return buffered[:n]
}

func (c *census) addStray(b byte, line int) {
	if c.stray++; c.stray == 1 {
		c.strayLine = line
	}
	switch b {
	case 0x81, 0x8D, 0x8F, 0x90, 0x9D:
		c.undefined = true
	}
}

// encoding gives the verdict. marked says that the file starts with the byte-order mark of UTF-8.
func (c census) encoding(marked bool) (Encoding, error) {
	switch {
	case c.stray == 0:
		return UTF8, nil
	case marked || c.surelyUTF || c.valid > c.stray:
		return "", &Error{c.strayLine, "holds bytes that are not UTF-8, though other parts of the file are; save all of it as UTF-8"}
	case c.undefined || c.crowded > c.high/4:
		return "", &Error{c.strayLine, notText}
	}
	return Windows1252, nil
}
