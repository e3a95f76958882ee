package taskfile

import (
	"fmt"
	"strings"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// asLabels takes an object, whose numbers and booleans stay as they were written. It also takes what
// a form sends: KEY=VALUE on each line.
func (v *value) asLabels() (tasks.Labels, error) {
	labels := tasks.Labels{}
	switch v = v.embedded(); v.kind {
	case kindText:
		for line := range strings.Lines(v.text) {
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			if err := spec.AddLabel(labels, line); err != nil {
				return nil, err
			}
		}
	case kindObject:
		for _, m := range v.members {
			if m.kind != kindText && m.kind != kindLiteral {
				return nil, fmt.Errorf("the label %s %w", spec.Quote(m.key), want("text", m.value))
			}
			labels[m.key] = strings.TrimSpace(m.text)
		}
	default:
		return nil, want(`keys with their values, such as {"team": "shop"}`, v)
	}
	return labels, nil
}
