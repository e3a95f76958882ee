package spec

import "github.com/redraft/redraft/tasks"

// BatchFeatures is [Features] for the batch's own fields. It does not look at the tasks.
func BatchFeatures(s tasks.Submission) []string {
	s.Priority = StoredPriority(s.Priority)
	return BatchFields.features(&s)
}

// BatchFields has a row for each field of [tasks.Submission] that a task file can set. It stands at
// the top of a document, or beside a file's only task unless a task has a field of that name.
// Its flag beats the file.
var BatchFields = Table[tasks.Submission]{
	{
		Name: "name", Value: label(func(s *tasks.Submission) *string { return &s.Name }),
		Remote: Always, Shapes: Neither,
		Help: "A name for the batch in lists.",
		Flag: Flag{Name: "name", Usage: "the batch's `NAME` in lists (default: the start of the first task)"},
		Form: Form{Section: ShortOptions, Order: 1, Label: "Name of the batch"},
	},
	{
		Name: "labels", Value: labels(func(s *tasks.Submission) *tasks.Labels { return &s.Labels }),
		Remote: Always, Shapes: Neither,
		Help: `Short texts to find the batch by, such as {"team": "shop"}.`,
		Flag: Flag{Name: "label", Usage: "mark the batch with `KEY=VALUE`, to find it by; may be repeated"},
		Form: Form{Section: LongOptions, Label: "Labels", Hint: "One on each line, as in `team=shop`.", Lines: 2, Code: true},
	},
	{
		Name: "workspace", Value: folder(func(s *tasks.Submission) *string { return &s.Workspace }),
		Remote: Refused, Shapes: Draft, Feature: "workspace",
		Help: "The folder of a project. It is stored without what Git ignores, and checks run in a copy of it.",
		Flag: Flag{Name: "workspace", Usage: "work on the project in this `DIR`; checks run in a copy of it"},
	},
	{
		Name: "final_check", Value: text(func(s *tasks.Submission) *string { return &s.FinalCheck }),
		Remote: Refused, Shapes: Neither, Feature: "final_check", validate: func(s *tasks.Submission) string { return commandProblem(s.FinalCheck) },
		Help: "A shell command that must exit 0 on all the changes together before they are applied.",
		Flag: Flag{Name: "final-check", Usage: "a shell `COMMAND` that must pass on all the changes together before they are applied", Once: true},
	},
	{
		Name: "each", Value: label(func(s *tasks.Submission) *string { return &s.Each }),
		Remote: Refused, Instead: "send a task for each file, with its text", Shapes: Neither,
		Help: "A glob. The tasks are repeated for each matching file.",
		Flag: Flag{Name: "each", Usage: "repeat for each file that matches this `GLOB`, filling in {{path}}, {{dir}}, {{stem}} and {{ext}}; - reads paths from stdin", Once: true},
	},
	{
		Name: "max_workers", Value: count(func(s *tasks.Submission) *int { return &s.MaxWorkers }),
		Remote: Always, Shapes: Neither, validate: func(s *tasks.Submission) string { return negative(s.MaxWorkers) },
		Help: "The most jobs at once. Usually left out.",
		Flag: Flag{Name: "max-workers", Usage: "the most jobs under way at once (default: enough to fill every slot)"},
		Form: Form{Section: ShortOptions, Order: 14, Label: "Jobs at once", Placeholder: "As many as fit"},
	},
	{
		Name: "priority", Value: label(func(s *tasks.Submission) *string { return (*string)(&s.Priority) }),
		Remote: Always, Shapes: Neither, Feature: "priority", validate: priorityProblem,
		Help: `"high", "normal" or "low": who gets free slots first when batches compete. Usually left out.`,
		Flag: Flag{Name: "priority", Usage: "who gets free slots first when batches compete: a `LEVEL` of high, normal or low"},
		Form: Form{Section: ShortOptions, Order: 14, Label: "Priority", Hint: "`high`, `normal` or `low`", Placeholder: "normal"},
	},
	{
		Name: "budget", Value: budget(func(s *tasks.Submission) *float64 { return &s.Budget }),
		Remote: Always, Shapes: Neither, validate: func(s *tasks.Submission) string { return negative(s.Budget) },
		Help: "The most to spend, in dollars. The batch pauses there.",
		Flag: Flag{Name: "budget", Usage: "pause the batch when it has cost this much"},
		Form: Form{Section: TableOptions, Order: 6, Label: "Budget, in dollars", Hint: "The batch pauses when it is spent.", Placeholder: "No limit"},
	},
	{
		Name: "spot_check", Value: share(func(s *tasks.Submission) *float64 { return &s.SpotCheck }),
		Remote: Always, Shapes: Judging, Feature: "spot_check", validate: func(s *tasks.Submission) string { return shareProblem(s.SpotCheck) },
		Help: "For hundreds of jobs or more: review only a sample. With 95% confidence, at most this share of the jobs, from 0.001 to 0.2, " +
			`go out unreviewed and would have been rejected. Those left out end "completed", not "approved".`,
		Flag: Flag{Name: "spot-check", Usage: "review a sample, so that at most this `RATE` of bad results goes out unreviewed, as in 5%"},
		Form: Form{
			Section: TableOptions, Order: 6, Label: "Spot check", Placeholder: "Review every result",
			Hint: "The most bad results to let through, as in `5%`.",
		},
	},
	{
		Name: "first", Value: positive(func(s *tasks.Submission) *int { return &s.First }),
		Remote: Always, Shapes: Neither, Feature: "first", validate: func(s *tasks.Submission) string { return negative(s.First) },
		Help: "A trial: do only this many tasks, then pause with a forecast of the whole batch.",
		Flag: Flag{Name: "first", Usage: "a trial: do the first N tasks or rows, then pause with a forecast"},
		Form: Form{Section: NotInForm},
	},
	{
		Name: "reuse", Value: label(func(s *tasks.Submission) *string { return &s.Reuse }),
		Remote: Always, Shapes: Neither, Feature: "reuse",
		Help: "The id of a finished batch, whose results are taken over for free where the task has not changed.",
		Flag: Flag{Name: "reuse", Usage: "take over the results of the batch with this `ID` where nothing has changed; locally, last works"},
		Form: Form{Section: ShortOptions, Order: 15, Label: "Reuse the results of", Placeholder: "An earlier batch’s id"},
	},
}

func negative[N int | float64](n N) (problem string) {
	if n < 0 {
		return "cannot be negative"
	}
	return ""
}
