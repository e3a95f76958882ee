package textutil

import "testing"

func TestVisible(t *testing.T) {
	t.Parallel()
	const ordinary = "a\tb\r\n\U0001F469\u200D\U0001F4BB \u0645\u06CC\u200C\u0631\u0648\u0645 \u2764\uFE0F"
	for text, want := range map[string]string{
		ordinary:                      ordinary,
		"a\x1b[2K":                    "a‹U+001B›[2K",
		"a\u202Eb\u2066":              "a‹U+202E›b‹U+2066›",
		"# note\rtest -f x\r":         "# note‹U+000D›test -f x‹U+000D›",
		"// note\u2028run()":          "// note‹U+2028›run()",
		"{a,\u3164} ad\u00ADmin":      "{a,‹U+3164›} ad‹U+00AD›min",
		"\u200F10 \u200F- 2\nא\u200F": "‹U+200F›10 ‹U+200F›- 2\nא\u200F",
		"ad\u200Bmin":                 "ad‹U+200B›min",
		"ok\U000E0068\U000E0069":      "ok‹U+E0068›‹U+E0069›",
	} {
		if got := Visible(text); got != want {
			t.Errorf("Visible(%+q) is %+q, want %+q", text, got, want)
		}
	}
}

func TestAnEscapedTextComesBackWhole(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"plain ‹a›\r\n", "a\u202Eb\r\x00\U000E0068", "‹U+202E›", "‹U+2039›U+202E›", "‹‹U+0041››", "‹\u200BU+0041›"} {
		escaped := Escape(text)
		if back := Unescape(escaped); back != text || Visible(escaped) != escaped {
			t.Errorf("%+q is escaped as %+q, and comes back as %+q", text, escaped, back)
		}
	}
}
