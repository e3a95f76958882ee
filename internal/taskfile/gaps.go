package taskfile

import (
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// gaps finds the names in a template that some row does not fill in. [spec.Render] sees one row, so
// without such a column it must take a name like {{Price (USD)}} for code, and leave it in the prompt.
type gaps struct {
	names   []string
	filled  map[string]bool // The names that some row fills in.
	lacking map[string]row  // For each name, the first row that lacks it.
	last    tasks.Row
}

func newGaps(names []string) *gaps {
	return &gaps{names: names, filled: map[string]bool{}, lacking: map[string]row{}}
}

func (g *gaps) see(r row) {
	if g.last != nil && slices.EqualFunc(g.last, r.Row, func(a, b tasks.Cell) bool { return a.Column == b.Column }) {
		return
	}
	g.last = r.Row
	for _, name := range g.names {
		if spec.HasColumn(r.Row, name) {
			g.filled[name] = true
		} else if _, seen := g.lacking[name]; !seen {
			g.lacking[name] = r
		}
	}
}

// tell refuses a column that only some rows have, and points out a name that is nearly a column.
func (g *gaps) tell(src *source, to *report) {
	for _, name := range g.names {
		r, lacks := g.lacking[name]
		switch first, _ := utf8.DecodeRuneInString(name); {
		case !lacks:
		case g.filled[name]:
			message := fmt.Sprintf("has no column %s, which other rows fill in; add it, as null if it is empty", spec.Quote(name))
			to.add(src.name, &Error{Line: r.line, Part: r.part, Message: message})
		case unicode.IsLetter(first): // {{.Name}} and {{1,2}} are surely code.
			var columns []string
			for _, cell := range r.Row {
				columns = append(columns, cell.Column)
			}
			if nearest := spec.Nearest(name, columns); nearest != "" {
				src.notef("%s names no column, so it stays as it is; did you mean %s?", spec.Quote("{{"+name+"}}"), spec.Quote(nearest))
			}
		}
	}
}
