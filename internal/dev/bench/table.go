package main

import (
	"cmp"
	"fmt"
	"strings"
)

// A row is one figure. Without a target it is there for comparison.
type row struct {
	measure, figure, target, outcome string
}

func newRow(measure, format string, args ...any) row {
	return row{measure: measure, figure: fmt.Sprintf(format, args...)}
}

func (r row) against(target string, met bool) row {
	r.target, r.outcome = target, "**missed**"
	if met {
		r.outcome = "met"
	}
	return r
}

// A table prints rows as Markdown.
type table struct{ body strings.Builder }

func (t *table) add(on backend, rows []row) {
	for _, r := range rows {
		fmt.Fprintf(&t.body, "| %s | %s | %s | %s | %s |\n", r.measure, on, r.figure, cmp.Or(r.target, "none"), r.outcome)
	}
}

func (t *table) String() string {
	return "| Measure | Back end | Figure | Target | Result |\n|---|---|---|---|---|\n" + t.body.String()
}
