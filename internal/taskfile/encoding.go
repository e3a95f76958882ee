package taskfile

import (
	"errors"
	"io"
	"unicode/utf8"

	"github.com/redraft/redraft/internal/charset"
	"github.com/redraft/redraft/internal/spec"
)

// chooseEncoding reads a file that is not Unicode in the stated encoding, if there is one. Unicode
// stays as it is, because a template in UTF-8 often comes with rows from an older program.
func (s *source) chooseEncoding(stated charset.Encoding) (err error) {
	s.encoding, err = charset.Detect(io.NewSectionReader(s.data, 0, s.size))
	bad, refused := errors.AsType[*charset.Error](err)
	switch {
	case stated != "" && (refused || s.encoding == charset.Windows1252):
		s.encoding = stated
		if _, line := charset.FindWord(s.text(), func(r rune) bool { return r == utf8.RuneError || r == 0 }); line > 0 {
			return errorAt(line, "is not text in %s; name another with --encoding, or save the file as UTF-8", stated)
		}
		return nil
	case refused && bad.Line > 0 && s.file != nil: // A request has no flags.
		return errorAt(bad.Line, "%s, or name its encoding with --encoding", bad.Message)
	case refused:
		return errorAt(bad.Line, "%s", bad.Message)
	case s.encoding == charset.Windows1252:
		word, line := charset.FindWord(s.text(), func(r rune) bool { return r >= utf8.RuneSelf })
		s.notef("is not UTF-8; read as Windows-1252, which gives %s on line %d; if that is garbled, name another, such as windows-1250, with --encoding",
			spec.Quote(word), line)
	}
	return err
}
