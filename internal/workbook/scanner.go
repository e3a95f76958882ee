package workbook

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
)

const (
	// maxPieceBytes bounds one row, one shared string, or one tag or text outside them.
	maxPieceBytes = 16 << 20
	maxDepth      = 100
)

// A scanner reads the XML of one part in bounded memory. After the first failure it acts as if
// the part had ended, so its callers check err once.
type scanner struct {
	part    string
	content io.LimitedReader
	decoder *xml.Decoder
	open    []string // The elements that have started and not ended.
	err     error
}

// scan calls visit at the start of each element, with the name of its parent. visit may read on to the
// element's end, and returns false to stop.
func (a archive) scan(part string, limit uint64, visit func(s *scanner, parent string, e xml.StartElement) bool) error {
	content, err := a.open(part, limit)
	if err != nil {
		return err
	}
	defer content.Close()
	s := &scanner{part: part, content: io.LimitedReader{R: content}}
	s.decoder = xml.NewDecoder(&s.content)
	for {
		s.content.N = maxPieceBytes
		parent := s.innermost()
		switch token := s.next().(type) {
		case nil:
			return s.err
		case xml.StartElement:
			if !visit(s, parent, token) {
				return s.err
			}
		}
	}
}

// eachElement scans a part in which only attributes matter.
func (a archive) eachElement(part string, visit func(parent string, e xml.StartElement)) error {
	return a.scan(part, maxIndexBytes, func(_ *scanner, parent string, e xml.StartElement) bool {
		visit(parent, e)
		return true
	})
}

// next returns nil at the end of the part. It uses raw tokens because namespaces do not matter
// here, and resolving them is slow.
func (s *scanner) next() xml.Token {
	if s.err != nil {
		return nil
	}
	token, err := s.decoder.RawToken()
	switch token := token.(type) {
	case xml.StartElement:
		if s.open = append(s.open, token.Name.Local); len(s.open) > maxDepth {
			s.fail("elements are nested too deeply")
		}
	case xml.EndElement:
		if s.innermost() != token.Name.Local {
			s.fail("the tags do not match")
			return nil
		}
		s.open = s.open[:len(s.open)-1]
	}
	switch {
	case s.content.N == 0:
		s.err = tooLarge("has a row or a text that unpacks to", maxPieceBytes)
	case errors.Is(err, io.EOF) && len(s.open) > 0:
		s.fail("the end is missing")
	case err != nil && !errors.Is(err, io.EOF):
		s.fail("%.200v", err)
	}
	if s.err != nil {
		return nil
	}
	return token
}

// inside yields the tokens up to the end of the element that has just started.
func (s *scanner) inside(yield func(xml.Token) bool) {
	for depth := len(s.open); len(s.open) >= depth; {
		if token := s.next(); token == nil || !yield(token) {
			return
		}
	}
}

func (s *scanner) innermost() string {
	if len(s.open) == 0 {
		return ""
	}
	return s.open[len(s.open)-1]
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = damaged(fmt.Errorf("in %.80q, %s", s.part, fmt.Sprintf(format, args...)))
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func isSet(e xml.StartElement, name string) bool {
	value := attribute(e, name)
	return value == "1" || value == "true"
}
