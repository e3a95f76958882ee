package workbook

import (
	"encoding/xml"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A Cell is a cell that shows something.
type Cell struct {
	// Column counts from 1.
	Column int
	Text   string
	// Problem says why the cell has no value to rely on, and what to do, if that is so.
	Problem string
	// Merged is the range that the cell is part of, or nil.
	Merged *Range
}

const (
	uncalculatedFormula = "is a formula with no stored value; open the workbook in Excel and save it, " +
		"or in LibreOffice press Ctrl+Shift+F9 and save it"
	embeddedObject = "holds a picture or linked data, not text; put text or a file's name there"
)

// ColumnName returns the letters of a column, such as AB for 28.
func ColumnName(column int) string {
	name, _ := excelize.ColumnNumberToName(column) // Columns are checked when they are read.
	return name
}

// CellName returns a name such as B7.
func CellName(column, row int) string { return ColumnName(column) + strconv.Itoa(row) }

// A storedCell is a cell as the file has it.
type storedCell struct {
	kind, value       string
	style             int
	hasValue, formula bool
	// object is set for a picture or linked data, which is stored apart, behind an error value.
	object bool
}

// isOwnText reports whether the value is a text, and not the number of a shared one.
func (c storedCell) isOwnText() bool { return c.kind == "str" || c.kind == "inlineStr" }

// storedCell reads the cell that has just started.
func (s *scanner) storedCell(start xml.StartElement) storedCell {
	c := storedCell{kind: attribute(start, "t"), object: attribute(start, "vm") != ""}
	if style := attribute(start, "s"); style != "" {
		c.style, _ = strconv.Atoi(style) // An unknown style is the default one.
	}
	var value []byte
	for token := range s.inside {
		switch token := token.(type) {
		case xml.StartElement:
			switch token.Name.Local {
			case "f":
				c.formula = true
			case "v":
				c.hasValue = true
			case "is":
				c.kind, c.value, c.hasValue = "inlineStr", s.richText(), true
			}
		case xml.CharData:
			if s.innermost() == "v" {
				value = append(value, token...)
			}
		}
	}
	switch {
	case c.value != "":
	case c.isOwnText():
		c.value = unescape(string(value))
	default:
		c.value = strings.TrimSpace(string(value))
	}
	return c
}

// lacksResult reports whether c is a formula that was never calculated. Libraries leave its value out,
// or store 0 and ask Excel to calculate on opening. Only a formula that gives text can be empty.
func (b *Book) lacksResult(c storedCell) bool {
	return c.formula && (!c.hasValue || c.value == "" && !c.isOwnText() || c.value == "0" && b.uncalculated && (c.kind == "" || c.kind == "n"))
}

// show gives a cell its text. A failure is left in s.
func (r *rowReader) show(s *scanner, stored storedCell) (c Cell) {
	var format numberFormat
	if 0 <= stored.style && stored.style < len(r.book.formats) {
		format = r.book.formats[stored.style]
	}
	var err error
	switch c.Text = stored.value; {
	case r.book.lacksResult(stored):
		return Cell{Problem: uncalculatedFormula}
	case stored.value == "":
	case stored.kind == "e" && stored.object:
		return Cell{Problem: embeddedObject}
	case stored.kind == "e":
		c.Problem = "shows the error " + strconv.Quote(stored.value[:min(len(stored.value), 20)]) + "; correct the formula, or clear the cell"
	case stored.kind == "s":
		var found bool
		if c.Text, found = r.book.strings.at(stored.value); !found {
			s.fail("a cell of row %d refers to a text that is missing", r.number)
		}
		c.Text = format.showText(c.Text)
	case stored.isOwnText():
		c.Text = format.showText(c.Text)
	case stored.kind == "b" && (stored.value == "1" || stored.value == "true"):
		c.Text = "TRUE"
	case stored.kind == "b":
		c.Text = "FALSE"
	case stored.kind == "d":
		c.Text, err = r.formatter.showDate(stored.value, format)
	case stored.kind == "" || stored.kind == "n":
		c.Text, err = r.formatter.show(stored.value, format)
	}
	if err != nil {
		c.Problem = "has a number format that cannot be applied (" + err.Error() + "); choose another"
	}
	return c
}
