package workbook

import (
	"regexp"
	"strconv"
	"strings"
)

// A numberFormat is a format's code, split at its semicolons. The zero value is General.
//
// It is split here because excelize ignores conditions and the section for zero, so that 0 in
// the format "Yes";;"No" would read as Yes. excelize is then given the one section that applies.
type numberFormat struct {
	numbers []section
	text    section
}

// A section is the part of a format that is for some of the numbers, or for text.
type section struct {
	code string
	// operator and bound are its condition, as in [<=100], if it has one.
	operator string
	bound    float64

	// A section with no digits and no date shows only its own words, and between them the value if it has General or @.
	hasDigits, hasDate, hasValue, forText bool
	before, after                         string

	// decimals is the place at which a number is rounded, or -1 for a fraction, an exponent or a count of thousands.
	decimals int
}

var (
	codeToken = regexp.MustCompile(`(?is)"[^"]*"|[\\_*].|\[[^\]]*\]|General|.`)
	condition = regexp.MustCompile(`^\[(<=|>=|<>|<|>|=) *(-?[\d.]+)\]$`)
	currency  = regexp.MustCompile(`^\[\$([^\]-]*)`)
	datePart  = regexp.MustCompile(`(?i)^([ymdhs]|\[(h+|m+|s+)\])$`)
)

const maxSections = 4

func parseFormat(code string) (format numberFormat) {
	if code == "" {
		return format
	}
	var tokens []string
	for _, token := range append(codeToken.FindAllString(code, -1), ";") {
		if token != ";" {
			tokens = append(tokens, token)
			continue
		}
		s := parseSection(tokens, len(format.numbers) == 2)
		if s.forText || len(format.numbers) == maxSections-1 {
			format.text = s
			break
		}
		format.numbers, tokens = append(format.numbers, s), nil
	}
	return format
}

func parseSection(tokens []string, forZero bool) (s section) {
	words := &s.before
	afterPoint, inThousands, irregular := false, false, false
	for _, token := range tokens {
		if match := condition.FindStringSubmatch(token); match != nil {
			s.operator = match[1]
			s.bound, _ = strconv.ParseFloat(match[2], 64) // What is no number counts as 0.
			continue
		}
		s.code += token
		switch {
		case token == "@" || strings.EqualFold(token, "General"):
			s.hasValue, s.forText, words = true, token == "@", &s.after
		case token == "0" || token == "#" || token == "?" && !forZero: // For zero, ? only pads, as in "-"??.
			if s.hasDigits, inThousands = true, false; afterPoint {
				s.decimals++
			}
		case datePart.MatchString(token):
			s.hasDate = true
		default:
			*words += literal(token)
		}
		switch token {
		case ".":
			afterPoint = true
		case "%":
			s.decimals += 2
		case ",":
			inThousands = true
		case "/", "E", "e":
			irregular = true
		}
	}
	if s.hasDate || inThousands || irregular {
		s.decimals = -1
	}
	return s
}

// literal returns what a token shows by itself. Padding and colours show nothing.
func literal(token string) string {
	if match := currency.FindStringSubmatch(token); match != nil {
		return match[1]
	}
	switch token[0] {
	case '"':
		return strings.Trim(token, `"`)
	case '\\':
		return token[1:]
	case '_', '*', '[', '?':
		return ""
	}
	return token
}

// sectionFor returns the section that shows a number, and whether a minus sign is to be added to what it shows.
// Without conditions, the sections are for positive numbers, negative ones and zero.
func (f numberFormat) sectionFor(number float64) (s section, signed bool) {
	for i, s := range f.numbers {
		isLast := i == len(f.numbers)-1
		switch {
		case s.operator != "":
		case i == 0 && len(f.numbers) == 2:
			s.operator = ">="
		case i == 0 && !isLast:
			s.operator = ">"
		case i == 1 && (!isLast || f.numbers[0].operator == ""):
			s.operator = "<"
		}
		if s.admits(number) {
			onlyNegative := s.operator == "<" && s.bound <= 0 || s.operator == "<=" && s.bound < 0
			return s, number < 0 && !onlyNegative
		}
	}
	return section{hasValue: true}, number < 0
}

func (s section) admits(number float64) bool {
	return s.operator == "" ||
		number < s.bound && strings.Contains(s.operator, "<") ||
		number > s.bound && strings.Contains(s.operator, ">") ||
		number == s.bound && strings.Contains(s.operator, "=")
}

// showText puts the words of a format such as "SKU-"@ around a text. A long text is left as it is, since
// cells can share one and each would need a copy.
func (f numberFormat) showText(text string) string {
	if !f.text.hasValue || len(text) > maxCodeBytes {
		return text
	}
	return f.text.before + text + f.text.after
}
