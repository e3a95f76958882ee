package spec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/redraft/redraft/tasks"
)

// plainName matches what must be a column when it stands between double braces: words that start
// with a letter. Anything else, such as {{1,2}} or {{.Name}}, is taken for code, unless a column
// is called just that, as in {{Price (USD)}}.
var plainName = regexp.MustCompile(`^[\pL_][\pL\pM\pN_]*((-|\pZ+)[\pL\pM\pN_]+)*$`)

// expand replaces the placeholders of text with what write makes of their cells, and passes the result to emit in pieces. It stops at
// the first name that row cannot fill in, and says why.
func expand(text string, row tasks.Row, write func(tasks.Cell) string, emit func(string)) (problem string) {
	for {
		before, after, found := strings.Cut(text, "{{")
		if !found {
			emit(text)
			return ""
		}
		if kept, escaped := strings.CutSuffix(before, `\`); escaped {
			emit(kept)
			emit("{{")
			text = after
			continue
		}

		name, rest := cutName(after)
		cell, problem := lookUp(row, name)
		switch {
		case problem != "":
			return problem
		case cell == nil:
			// Skip only the first brace, because the second may open a placeholder, as in {{{id}}}.
			emit(text[:len(before)+1])
			text = text[len(before)+1:]
		default:
			emit(before)
			if cell.Literal && cell.Value == "null" {
				cell = &tasks.Cell{Column: cell.Column}
			}
			emit(write(*cell))
			text = rest
		}
	}
}

// Placeholders lists what stands between double braces in the fields that rows fill in, with
// repeats. Which of them are replaced depends on the row: see [HasColumn].
func Placeholders(template tasks.Spec) (names []string) {
	eachText(template, func(_, text string) string {
		for at := range len(text) {
			if strings.HasPrefix(text[at:], "{{") && !strings.HasSuffix(text[:at], `\`) {
				if name, _ := cutName(text[at+2:]); name != "" {
					names = append(names, name)
				}
			}
		}
		return text
	})
	return names
}

// FirstColumnName returns the first placeholder of text that is plainly a column's name, and not code, or "".
func FirstColumnName(text string) string {
	names := Placeholders(tasks.Spec{Task: text})
	if i := slices.IndexFunc(names, plainName.MatchString); i >= 0 {
		return names[i]
	}
	return ""
}

// HasColumn reports whether {{name}} stands for some column of row.
func HasColumn(row tasks.Row, name string) bool {
	want := loosely(name)
	return slices.ContainsFunc(row, func(cell tasks.Cell) bool { return loosely(cell.Column) == want })
}

// cutName splits the text after "{{" around "}}". The name is "" if another brace or the end of
// the line comes first.
func cutName(text string) (name, rest string) {
	end := strings.IndexAny(text, "{}\n")
	if end < 0 || !strings.HasPrefix(text[end:], "}}") {
		return "", text
	}
	return strings.TrimSpace(text[:end]), text[end+2:]
}

// spellings are the ways to compare a name with a column, the strictest first.
var spellings = []func(string) string{
	func(name string) string { return name },
	func(name string) string { return norm.NFC.String(strings.TrimSpace(name)) },
	loosely,
}

// loosely is fold with any white space between words made one space, because a header cell may wrap
// or hold a no-break space.
func loosely(name string) string { return strings.Join(strings.Fields(fold(name)), " ") }

// lookUp finds the cell that name stands for. With no cell and no problem, name is no placeholder.
func lookUp(row tasks.Row, name string) (cell *tasks.Cell, problem string) {
	if name == "" {
		return nil, ""
	}
	for _, spell := range spellings {
		want := spell(name)
		for i := range row {
			if spell(row[i].Column) != want {
				continue
			}
			if cell != nil {
				return nil, fmt.Sprintf("%s could be the column %s or %s; rename one", Quote("{{"+name+"}}"), Quote(cell.Column), Quote(row[i].Column))
			}
			cell = &row[i]
		}
		if cell != nil {
			return cell, ""
		}
	}
	if !plainName.MatchString(name) {
		return nil, ""
	}
	return nil, unknownColumn(row, name)
}

func unknownColumn(row tasks.Row, name string) string {
	const mostShown = 8
	var columns, shown []string
	for i, cell := range row {
		columns = append(columns, cell.Column)
		if i < mostShown {
			shown = append(shown, Quote(cell.Column))
		} else if i == mostShown {
			shown = append(shown, "...")
		}
	}
	if nearest := Nearest(name, columns); nearest != "" {
		return fmt.Sprintf("no column is called %s; did you mean %s?", Quote(name), Quote(nearest))
	}
	return fmt.Sprintf(`no column is called %s (the row has: %s); write \{{ to keep the braces`, Quote(name), strings.Join(shown, ", "))
}
