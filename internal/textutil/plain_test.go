package textutil

import "testing"

func TestPlain(t *testing.T) {
	t.Parallel()
	for printed, want := range map[string]string{
		"a\tb\r\n  \nc é": "a\tb\r\n  \nc é",
		"\x1b[1;31mFAIL\x1b[0m \x1b[38:2::1:2:3mx\x1b(B\x1b[m\x0f": "FAIL x",
		"\x1b]8;;file:///a\x1b\\a.go\x1b]8;;\a:3":                  "a.go:3",
		"\x1b]0;title\a\x1b[?25l\x1b[2Jok\a":                       "ok",
		" 10%\r 50%\r\x1b[K100%\nnext":                             "100%\nnext",
		"1/2\x1b[2K\x1b[1G2/2\r":                                   "2/2",
		"error: x\r        \r\r\n":                                 "error: x\r\n",
		"\bwait |\b/\bdone":                                        "wait done",
		"\x1b]0;never ended\nerror\a\n\x1b":                        "]0;never ended\nerror\n",
	} {
		if got := Plain(printed); got != want {
			t.Errorf("Plain(%+q) is %+q, want %+q", printed, got, want)
		}
	}
}
