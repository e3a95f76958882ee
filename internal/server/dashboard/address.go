package dashboard

import (
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/redraft/redraft/tasks"
)

func batchPath(id string) string { return "/batches/" + url.PathEscape(id) }

func jobPath(id string) string { return "/jobs/" + url.PathEscape(id) }

// A selection is the part of a batch that its page shows. Zero numbers mean the start.
type selection struct {
	batch string
	// State and From choose the jobs in the table.
	State tasks.State
	From  int
	// Row and Step choose the part of a pipeline that is drawn.
	Row, Step int
}

func selectionOf(batch string, query url.Values) (selection, error) {
	from, badFrom := wholeNumber(query, "from")
	row, badRow := wholeNumber(query, "row")
	step, badStep := wholeNumber(query, "step")
	return selection{batch, tasks.State(query.Get("state")), from, row, step}, errors.Join(badFrom, badRow, badStep)
}

func (p selection) address() string {
	query := url.Values{}
	if p.State != "" {
		query.Set("state", string(p.State))
	}
	for name, n := range map[string]int{"from": p.From, "row": p.Row, "step": p.Step} {
		if n > 1 {
			query.Set(name, strconv.Itoa(n))
		}
	}
	return strings.TrimSuffix(batchPath(p.batch)+"?"+query.Encode(), "?")
}

// Jobs is the address of other jobs, with the graph left as it is.
func (p selection) Jobs(state tasks.State, from int) string {
	p.State, p.From = state, from
	return p.address() + "#jobs"
}

// steps is the address of other steps, with the table left as it is.
func (p selection) steps(row, step int) string {
	p.Row, p.Step = row, step
	return p.address() + "#pipeline"
}
