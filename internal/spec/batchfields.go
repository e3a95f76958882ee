package spec

import "github.com/redraft/redraft/tasks"

// BatchFeatures is [Features] for the batch's own fields. It does not look at the tasks.
func BatchFeatures(s tasks.Submission) []string { return BatchFields.features(&s) }

// BatchFields has a row for each field of [tasks.Submission] that a task file can set. It stands at
// the top of a document, or beside a file's only task unless a task has a field of that name.
// Its flag beats the file.
var BatchFields = Table[tasks.Submission]{
	{
		Name: "name", Value: label(func(s *tasks.Submission) *string { return &s.Name }),
		Remote: Always, Shapes: Neither,
		Help: "A label for the batch.",
	},
	{
		Name: "max_workers", Value: count(func(s *tasks.Submission) *int { return &s.MaxWorkers }),
		Remote: Always, Shapes: Neither, validate: func(s *tasks.Submission) string { return negative(s.MaxWorkers) },
		Help: "The most jobs at once. Usually left out.",
		Flag: Flag{Name: "max-workers", Usage: "the most jobs under way at once (default: enough to fill every slot)"},
	},
	{
		Name: "budget", Value: budget(func(s *tasks.Submission) *float64 { return &s.Budget }),
		Remote: Always, Shapes: Neither, validate: func(s *tasks.Submission) string { return negative(s.Budget) },
		Help: "The most to spend, in dollars. The batch pauses there.",
		Flag: Flag{Name: "budget", Usage: "pause the batch when it has cost this much"},
		Form: Form{Section: ShortOptions, Order: 6, Label: "Budget, in dollars", Placeholder: "No limit"},
	},
}

func negative[N int | float64](n N) (problem string) {
	if n < 0 {
		return "cannot be negative"
	}
	return ""
}
