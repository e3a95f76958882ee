package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"

	"github.com/redraft/redraft/tasks"
)

// A line is one row of a table, with only the cells that hold something. Its fields are exported for the spool.
type line struct {
	Cells []cell
	// Tints has one for each job.
	Tints []tint
}

type cell struct {
	// Column is the column's id, which is not its position.
	Column int
	Text   string
	Kind   cellKind
	tint   tint
}

type cellKind int

const (
	textCell cellKind = iota
	numberCell
	boolCell
	// A shownCell is text from an input row. It may be a number as a spreadsheet showed it, such as $1,234.50.
	shownCell
)

var plainNumber = regexp.MustCompile(`\A-?(0|[1-9]\d*)(\.\d+)?\z`)

// rowCell takes 12 and 4.50 for numbers, and leaves 007 and +1 as the text that they are.
func rowCell(c tasks.Cell) cell {
	switch {
	case plainNumber.MatchString(c.Value):
		return cell{Text: c.Value, Kind: numberCell}
	case c.Literal && c.Value == "null":
		return cell{}
	}
	return cell{Text: c.Value, Kind: shownCell}
}

// jsonCell shows a valid JSON value. Null is empty, and a list or an object stays JSON.
func jsonCell(value json.RawMessage) cell {
	switch value[0] {
	case 'n':
		return cell{}
	case 't', 'f':
		return cell{Text: string(value), Kind: boolCell}
	case '"':
		var text string
		_ = json.Unmarshal(value, &text) // It is valid.
		return cell{Text: text}
	case '[', '{':
		var compact bytes.Buffer
		_ = json.Compact(&compact, value) // It is valid.
		return cell{Text: compact.String()}
	}
	return cell{Text: string(value), Kind: numberCell}
}

// A tint marks the cells of a job that needs a look. A higher one is more urgent.
type tint int

const (
	noTint tint = iota
	grey
	yellow
	red
)

func tintOf(job tasks.Job) tint {
	switch {
	case job.State == tasks.Rejected || job.State == tasks.Failed:
		return red
	case job.Unreviewed || job.State == tasks.Held:
		return yellow
	case !job.State.Succeeded():
		return grey
	}
	return noTint
}

func stateCell(job tasks.Job) cell {
	if job.Unreviewed {
		return cell{Text: "unreviewed"}
	}
	return cell{Text: string(job.State)}
}

func feedbackCell(job tasks.Job) cell {
	if job.State.Succeeded() {
		return cell{Text: job.Feedback}
	}
	return cell{Text: cmp.Or(string(job.Error), job.Feedback)}
}
