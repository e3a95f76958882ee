package taskfile

import (
	"fmt"
	"slices"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// unattached lists the columns that are to name attachments, and in which no row has named one so far.
type unattached []string

func attachmentColumns(templates []task) (columns unattached) {
	for _, t := range templates {
		columns = append(columns, spec.Placeholders(tasks.Spec{Attachments: t.Attachments})...)
	}
	return slices.Compact(slices.Sorted(slices.Values(columns)))
}

func (u *unattached) see(r tasks.Row) {
	*u = slices.DeleteFunc(*u, func(name string) bool {
		return slices.ContainsFunc(r, func(cell tasks.Cell) bool {
			return !isBlank(cell.Value) && spec.HasColumn(tasks.Row{cell}, name)
		})
	})
}

// tell warns of each column. It refuses a sheet with pictures, since those are then what the person meant to attach.
func (u *unattached) tell(src *source, to *report) {
	for _, name := range *u {
		empty := fmt.Sprintf("the column %s is empty in every row", spec.Quote(name))
		if src.sheet != nil && src.sheet.HasPictures() {
			to.add(src.name, fmt.Errorf("%s, and pictures that lie over the cells are not read; save each as a file, and put its path in the cell", empty))
		} else {
			src.notef("%s, so nothing is attached from it", empty)
		}
	}
}
