package workbook

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// sharedStrings are the texts that cells refer to by number. They are joined, so that many short
// ones take no more memory than their XML.
type sharedStrings struct {
	joined string
	bounds []uint32 // String i is joined[bounds[i]:bounds[i+1]].
}

func readSharedStrings(files archive, part string) (sharedStrings, error) {
	if files[part] == nil { // Some programs link to the part without writing it, if no cell needs it.
		return sharedStrings{}, nil
	}
	var joined strings.Builder
	bounds := []uint32{0}
	err := files.scan(part, maxStringsBytes, func(s *scanner, _ string, e xml.StartElement) bool {
		if e.Name.Local == "si" {
			joined.WriteString(s.richText())
			bounds = append(bounds, uint32(joined.Len()))
		}
		return true
	})
	return sharedStrings{joined.String(), bounds}, err
}

func (all sharedStrings) at(number string) (text string, ok bool) {
	i, err := strconv.Atoi(number)
	if err != nil || i < 0 || i >= len(all.bounds)-1 {
		return "", false
	}
	return all.joined[all.bounds[i]:all.bounds[i+1]], true
}

// richText joins the runs of the string that has just started, without their phonetic guides.
func (s *scanner) richText() string {
	var text []byte
	for token := range s.inside {
		if data, ok := token.(xml.CharData); ok && s.innermost() == "t" && !slices.Contains(s.open, "rPh") {
			text = append(text, data...)
		}
	}
	return unescape(string(text))
}

// escapes are how a workbook writes the UTF-16 units that XML cannot hold, as in _x000D_.
var escapes = regexp.MustCompile(`(_x[0-9A-Fa-f]{4}_)+`)

// unescape also makes every line break "\n".
func unescape(text string) string {
	if strings.Contains(text, "_x") {
		text = escapes.ReplaceAllStringFunc(text, func(run string) string {
			var units []uint16
			for ; run != ""; run = run[len("_x0000_"):] {
				unit, _ := strconv.ParseUint(run[2:6], 16, 16) // The pattern has matched four digits.
				units = append(units, uint16(unit))
			}
			return string(utf16.Decode(units))
		})
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}
