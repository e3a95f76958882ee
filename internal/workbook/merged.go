package workbook

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/xuri/excelize/v2"
)

const maxMerged = 1_000_000

// A Range is a block of merged cells. Its bounds count from 1, and are part of it.
type Range struct{ Left, Top, Right, Bottom int }

func (r Range) String() string { return CellName(r.Left, r.Top) + ":" + CellName(r.Right, r.Bottom) }

var mergeTag = regexp.MustCompile(`^(?:\w+:)?mergeCell\s[^>]*?ref\s*=\s*["']([\w$]+):([\w$]+)["']`)

// findMerged lists a sheet's merged cells from the top. They are stored after its rows, so it looks only
// at the start of each tag, which is many times faster than parsing the rows twice. Reading to the end
// also has the part's size and checksum verified before any row is used.
func findMerged(files archive, part string) (all []Range, err error) {
	content, err := files.open(part, maxUnpackedBytes)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	for tags := bufio.NewReaderSize(content, 64<<10); ; {
		tag, err := tags.ReadSlice('<')
		switch {
		case errors.Is(err, io.EOF):
			slices.SortFunc(all, func(a, b Range) int { return cmp.Compare(a.Top, b.Top) })
			return all, nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return nil, damaged(fmt.Errorf("in %.80q, %w", part, err))
		case len(all) > maxMerged:
			return nil, errors.New("has more than 1,000,000 merged ranges, the limit for a sheet; unmerge them, or save the sheet as CSV")
		case !bytes.Contains(tag, []byte("mergeCell")):
		default:
			if r, ok := parseMergeTag(tag); ok {
				all = append(all, r)
			}
		}
	}
}

func parseMergeTag(tag []byte) (Range, bool) {
	corners := mergeTag.FindSubmatch(tag)
	if corners == nil {
		return Range{}, false
	}
	left, top, firstErr := excelize.CellNameToCoordinates(string(corners[1]))
	right, bottom, lastErr := excelize.CellNameToCoordinates(string(corners[2]))
	return Range{left, top, right, bottom}, firstErr == nil && lastErr == nil && left <= right && top <= bottom
}

// A merger applies merged ranges to rows as they pass from the top.
type merger struct {
	waiting []Range // Those that start below the last row.
	// current has the first cell of each range that reaches the last row, from left to right.
	current []Cell
}

// apply repeats the text of merged cells in their lower rows, and drops what they cover, as Excel
// does not show it. A row with nothing of its own stays empty. It returns false if ranges overlap.
func (m *merger) apply(row *Row) bool {
	if len(row.Cells) == 0 {
		return true
	}
	if !m.moveTo(row.Number) {
		return false
	}
	own := row.Cells[:0]
	for _, c := range row.Cells {
		i, _ := slices.BinarySearchFunc(m.current, c.Column, func(first Cell, column int) int { return cmp.Compare(first.Merged.Right, column) })
		if i < len(m.current) && m.current[i].Column <= c.Column {
			if c.Merged = m.current[i].Merged; c.Column != c.Merged.Left || row.Number != c.Merged.Top {
				continue
			}
			m.current[i] = c
		}
		own = append(own, c)
	}
	if row.Cells = own; len(own) == 0 {
		return true
	}
	for _, first := range m.current {
		if first.Merged.Top < row.Number && (first.Text != "" || first.Problem != "") {
			row.Cells = append(row.Cells, first)
		}
	}
	slices.SortFunc(row.Cells, byColumn)
	return true
}

func (m *merger) moveTo(row int) bool {
	for ; len(m.waiting) > 0 && m.waiting[0].Top <= row && len(m.current) <= 2*excelize.MaxColumns; m.waiting = m.waiting[1:] {
		if next := &m.waiting[0]; next.Bottom >= row {
			m.current = append(m.current, Cell{Column: next.Left, Merged: next})
		}
	}
	m.current = slices.DeleteFunc(m.current, func(first Cell) bool { return first.Merged.Bottom < row })
	slices.SortFunc(m.current, byColumn)
	m.current = slices.CompactFunc(m.current, func(a, b Cell) bool { return *a.Merged == *b.Merged })
	for i := 1; i < len(m.current); i++ {
		if m.current[i].Column <= m.current[i-1].Merged.Right {
			return false
		}
	}
	return true
}

func byColumn(a, b Cell) int { return cmp.Compare(a.Column, b.Column) }
