package charset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"
)

const notText = "is not a text file in UTF-8, UTF-16 or Windows-1252; save it as UTF-8"

// wideEncoding recognises UTF-16 by its byte-order mark or, without one, by the zero bytes that
// Latin letters leave in every other place. It returns "" for anything else.
func wideEncoding(head []byte) Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostly := func(side int) bool { return zeros[side] > len(head)/8 && zeros[side] > 8*zeros[1-side] }
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return UTF16LE
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return UTF16BE
	case mostly(1):
		return UTF16LE
	case mostly(0):
		return UTF16BE
	}
	return ""
}

// checkWide refuses what the decoder would replace silently: half a character, or the zeros of
// UTF-32 and of binary data.
func checkWide(r io.Reader, wide Encoding) error {
	var order binary.ByteOrder = binary.LittleEndian
	if wide == UTF16BE {
		order = binary.BigEndian
	}
	var pair [2]byte
	for line, open := 1, false; ; {
		_, err := io.ReadFull(r, pair[:])
		unit := rune(order.Uint16(pair[:]))
		low := utf16.IsSurrogate(unit) && unit >= 0xDC00
		switch {
		case errors.Is(err, io.EOF) && !open:
			return nil
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), err == nil && low != open:
			return &Error{line, "holds half of a UTF-16 character; save the file again as UTF-8"}
		case err != nil:
			return err
		case unit == 0:
			return &Error{0, notText}
		case unit == '\n':
			line++
		}
		open = utf16.IsSurrogate(unit) && !low
	}
}
