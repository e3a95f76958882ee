package export

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A heading is a column in its place.
type heading struct {
	id   int
	name string
	// group is the index of the job that fills it, or -1 for the row's own.
	group int
}

// headings lists the columns from left to right. The input's columns keep their names. If an added column's name is
// taken, in any case, it gets a prefix: "output." for a property of the schema, and "job." for the others.
func (l *layout) headings() []heading {
	var headings []heading
	taken := map[string]bool{"": true}
	key := func(name string) string { return strings.ToLower(strings.TrimSpace(escapeFormula(name))) }
	for _, name := range l.rowColumns.names {
		headings, taken[key(name)] = append(headings, heading{l.rowColumns.ids[name], name, -1}), true
	}
	for i, g := range l.groups {
		claim := func(set columnSet, names []string, onClash string) (claimed []heading) {
			for _, name := range names {
				id, found := set.ids[name]
				if !found {
					continue
				}
				for taken[key(l.prefix(i)+name)] {
					name = onClash + name
				}
				claimed, taken[key(l.prefix(i)+name)] = append(claimed, heading{id, l.prefix(i) + name, i}), true
			}
			return claimed
		}
		fields := claim(g.fields, []string{"output", "state", "feedback"}, "job.")
		headings = append(headings, slices.Concat(claim(g.properties, g.properties.names, "output."), fields)...)
	}
	return headings
}

// prefix tells a group's columns from those of the others.
func (l *layout) prefix(group int) string {
	switch {
	case len(l.batch.Steps) > 0:
		return l.batch.Steps[group].Name + "."
	case len(l.groups) > 1:
		return cmp.Or(l.groups[group].name, "Task "+strconv.Itoa(group+1)) + "."
	}
	return ""
}

func headerOf(headings []heading) []string {
	names := make([]string, len(headings))
	for i, h := range headings {
		names[i] = h.name
	}
	return names
}

// cells returns a line's cell for each heading. The row's own cells have the most urgent of its jobs' tints.
func (l line) cells(headings []heading) []cell {
	byID, cells := make([]cell, len(headings)), make([]cell, len(headings))
	for _, c := range l.Cells {
		byID[c.Column] = c
	}
	worst := slices.Max(l.Tints)
	for i, h := range headings {
		if cells[i], cells[i].tint = byID[h.id], worst; h.group >= 0 {
			cells[i].tint = l.Tints[h.group]
		}
	}
	return cells
}
