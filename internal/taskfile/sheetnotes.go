package taskfile

import "github.com/redraft/redraft/internal/workbook"

// sheetNotes tells of each kind of oddity in a sheet once, since a column of them would crowd out
// the other notes.
type sheetNotes struct {
	src                               *source
	toldProblem, toldDown, toldAcross bool
	hidden, firstHidden               int
}

func (n *sheetNotes) unnamed(i int) {
	n.src.notef("ignored column %s, which has no name", workbook.ColumnName(i+1))
}

// oddCell tells how cell i of rec was read, if it is merged, or has a problem in a column that no task uses.
func (n *sheetNotes) oddCell(rec record, i int) {
	c := rec.cells[i]
	if c.problem != "" && !n.toldProblem {
		n.toldProblem = true
		n.src.notef("no task uses column %s, but cell %s %s", workbook.ColumnName(i+1), workbook.CellName(i+1, rec.line), c.problem)
	}
	if c.merged != nil && c.merged.Top < rec.line && !n.toldDown {
		n.toldDown = true
		n.src.notef("cells that are merged downwards, such as %s, give their text to each of their rows", c.merged)
	}
	if c.merged != nil && c.merged.Left < c.merged.Right && !n.toldAcross {
		n.toldAcross = true
		n.src.notef("cells that are merged across, such as %s, give their text to their first column only; delete such a row if it is a heading", c.merged)
	}
}

func (n *sheetNotes) countIfHidden(rec record) {
	if !rec.hidden {
		return
	}
	if n.hidden++; n.hidden == 1 {
		n.firstHidden = rec.line
	}
}

func (n *sheetNotes) tellHidden() {
	if n.hidden > 0 {
		n.src.notef("hidden and filtered rows are read too (%d, from row %d); delete those that should not become jobs", n.hidden, n.firstHidden)
	}
}
