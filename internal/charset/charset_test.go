package charset_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redraft/redraft/internal/charset"
)

func TestDecode(t *testing.T) {
	t.Parallel()
	padding := strings.Repeat("a", 100_000)
	for data, want := range map[string]string{
		"":                                "",
		"\ufeffjá 漢 \ufffd":               "já 漢 \ufffd",
		"\xff\xfej\x00\xe1\x00":           "já",
		"\xfe\xff\xd8\x3d\xde\x00":        "😀",
		"j\x00\xe1\x00":                   "já",
		"\x00j\x00\xe1":                   "já",
		"a\xe7\xe3o \x80 \x84gro\xdf\x93": "ação € „groß“",
		padding + "\xe9":                  padding + "é",
	} {
		if got, err := charset.Decode([]byte(data)); err != nil || got != want {
			t.Errorf("Decode(%.40q) = %.40q, %v", data, got, err)
		}
	}
}

func TestWhatWouldBeMisreadIsRefused(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		data string
		line int
	}{
		"binary":         {"abcdefgh\x00\x00\x01", 0},
		"UTF-32":         {"\xff\xfe\x00\x00a\x00\x00\x00", 0},
		"mixed":          {"é\n\xe9 \xe9 \xe9", 2},
		"Windows-1251":   {"a\n\xcf\xf0\xe8\xe2\xe5\xf2", 2},
		"Mac Roman":      {"fa\x8dade", 1},
		"cut UTF-16":     {"\xff\xfea\x00\n\x00b", 2},
		"lone surrogate": {"\xff\xfe\x3d\xd8a\x00", 1},
	} {
		_, err := charset.Decode([]byte(test.data))
		if fault, ok := errors.AsType[*charset.Error](err); !ok || fault.Line != test.line {
			t.Errorf("%s: got %#v, want an error on line %d", name, err, test.line)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00"))
	f.Add([]byte("caf\xe9"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if text, err := charset.Decode(data); err == nil && (!utf8.ValidString(text) || strings.Contains(text, "\x00")) {
			t.Errorf("%q is no text", text)
		}
	})
}
