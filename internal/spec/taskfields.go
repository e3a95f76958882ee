package spec

import (
	"encoding/json"
	"slices"

	"github.com/redraft/redraft/tasks"
)

// Features lists the features that a process needs to run this task, sorted. With none, the task
// fits store format 1.
func Features(s tasks.Spec) []string { return TaskFields.features(&s) }

// RowPaths is the feature of a batch whose rows choose context files, or for which [TidiesOutputFile] holds.
const RowPaths = "row_paths"

// SharedFields is the feature of a batch that stores only once a long field which its tasks repeat.
const SharedFields = "shared_fields"

// KnownFeatures lists every feature that a batch of this program may require.
func KnownFeatures() []string {
	return slices.Concat(TaskFields.allFeatures(), BatchFields.allFeatures(), []string{RowPaths, SharedFields})
}

// TaskFields has a row for each field of [tasks.Spec].
var TaskFields = Table[tasks.Spec]{
	{
		Name: "task", Value: text(func(s *tasks.Spec) *string { return &s.Task }),
		Remote: Always, Templated: true, Shapes: Draft, validate: taskProblem,
		Help: "What to make. Include every fact, example and piece of code that it takes: the worker sees nothing else.",
		Form: Form{Section: MainSection, Order: 1, Label: "Task", Hint: "What the worker should make.", Lines: 6},
	},
	{
		Name: "name", Value: label(func(s *tasks.Spec) *string { return &s.Name }),
		Remote: Always, Templated: true, Shapes: Neither,
		Help: "A short label, shown in results.",
		Form: Form{Section: ShortOptions, Order: 1, Label: "Name of the job"},
	},
	{
		Name: "system_prompt", Value: text(func(s *tasks.Spec) *string { return &s.SystemPrompt }),
		Remote: Always, Templated: true, Shapes: Draft,
		Help: "The worker's role and standing rules.",
		Flag: Flag{Name: "system", Usage: "the worker's system prompt, as `TEXT`"},
		Form: Form{Section: LongOptions, Order: 1, Label: "System prompt", Lines: 2},
	},
	{
		Name: "review_criteria", Value: text(func(s *tasks.Spec) *string { return &s.ReviewCriteria }),
		Remote: Always, Templated: true, Shapes: Judging,
		Help: "What a draft must meet to be approved. Both models see it; concrete, testable points work best.",
		Flag: Flag{Name: "criteria", Usage: "what the result must meet, as `TEXT`", Once: true},
		Form: Form{Section: MainSection, Order: 2, Label: "Review criteria", Hint: "Optional. Both the worker and the reviewer see them.", Lines: 3},
	},
	{
		Name: "model", Value: model(func(s *tasks.Spec) *string { return &s.Model }),
		Remote: Always, Shapes: Draft,
		Help: "The worker, as NAME or PROVIDER:NAME. Leave it out unless the user named one.",
		Flag: Flag{Name: "model", Usage: "the worker's model, as `NAME` or PROVIDER:NAME"},
		Form: Form{Section: ShortOptions, Order: 3, Label: "Model", Placeholder: "The worker’s own"},
	},
	{
		Name: "escalate_to", Value: model(func(s *tasks.Spec) *string { return &s.EscalateTo }),
		Remote: Always, Shapes: Draft,
		Help: "A stronger model for the last attempt, such as claude:sonnet.",
		Flag: Flag{Name: "escalate-to", Usage: "a stronger `MODEL` for the last attempt"},
		Form: Form{Section: ShortOptions, Order: 4, Label: "Model for the last attempt", Placeholder: "The same"},
	},
	{
		Name: "temperature", Value: optionalFloat(func(s *tasks.Spec) **float64 { return &s.Temperature }),
		Remote: Always, Shapes: Draft, validate: temperatureProblem,
		Help: "Usually left out.",
		Form: Form{Section: ShortOptions, Order: 10, Label: "Temperature", Hint: "Higher gives more varied drafts.", Placeholder: "The model’s own"},
	},
	{
		Name: "max_tokens", Value: count(func(s *tasks.Spec) *int { return &s.MaxTokens }),
		Remote: Always, Shapes: Draft, validate: maxTokensProblem,
		Help: "Usually left out: a reply that is cut off fails its attempt.",
		Form: Form{Section: ShortOptions, Order: 11, Label: "Longest reply, in tokens", Placeholder: "The model’s own"},
	},
	{
		Name: "reasoning_effort", Value: level(func(s *tasks.Spec) *string { return &s.ReasoningEffort }),
		Remote: Always, Shapes: Draft,
		Help: "Such as low or high, for a model that takes it.",
		Form: Form{Section: ShortOptions, Order: 12, Label: "Reasoning effort", Placeholder: "The model’s own"},
	},
	{
		Name: "max_retries", Value: optionalInt(func(s *tasks.Spec) **int { return &s.MaxRetries }),
		Remote: Always, Shapes: Neither, validate: maxRetriesProblem,
		Help: "Attempts after the first. Default 2.",
		Flag: Flag{Name: "max-retries", Usage: "attempts after the first (default 2)"},
		Form: Form{Section: ShortOptions, Order: 5, Label: "Retries", Placeholder: "2"},
	},
	{
		Name: "auto_retry", Value: optionalBool(func(s *tasks.Spec) **bool { return &s.AutoRetry }),
		Remote: Always, Shapes: Neither,
		Help: "False allows one attempt only.",
		Form: Form{Section: NotInForm},
	},
	{
		Name: "review", Value: optionalBool(func(s *tasks.Spec) **bool { return &s.Review }),
		Remote: Always, Shapes: Judging,
		Help: `False skips the reviewer; the job then ends "completed".`,
		Flag: Flag{Name: "no-review", Usage: "run the worker alone"},
		Form: Form{Section: MainSection, Order: 4, Label: "Skip the reviewer"},
	},
	{
		Name: "reviewer", Value: model(func(s *tasks.Spec) *string { return &s.Reviewer }),
		Remote: Always, Shapes: Judging, Feature: "reviewer",
		Help: "The reviewer, as NAME or PROVIDER:NAME. Leave it out unless the user named one.",
		Flag: Flag{Name: "reviewer", Usage: "the `MODEL` that reviews, in place of REVIEWER_MODEL"},
		Form: Form{Section: ShortOptions, Order: 7, Label: "Reviewer", Placeholder: "The reviewer’s own"},
	},
	{
		Name: "review_effort", Value: level(func(s *tasks.Spec) *string { return &s.ReviewEffort }),
		Remote: Always, Shapes: Judging, Feature: "review_effort",
		Help: "The reviewer's reasoning effort, such as low or high.",
		Flag: Flag{Name: "review-effort", Usage: "the reviewer's reasoning effort, as a `LEVEL` such as low"},
		Form: Form{Section: ShortOptions, Order: 8, Label: "Review effort", Placeholder: "The model’s own"},
	},
	{
		Name: "screener", Value: model(func(s *tasks.Spec) *string { return &s.Screener }),
		Remote: Always, Shapes: Judging, Feature: "screener",
		Help: "A cheap model that sends poor drafts back before the reviewer sees them. It never approves.",
		Flag: Flag{Name: "screener", Usage: "a cheap `MODEL` that sends poor drafts back before the review"},
		Form: Form{Section: ShortOptions, Order: 9, Label: "Screener", Hint: "A cheap model that sends poor drafts back.", Placeholder: "None"},
	},
	{
		Name: "check", Value: text(func(s *tasks.Spec) *string { return &s.Check }),
		Remote: WithChecks, Shapes: Judging, validate: checkProblem,
		Help: "A shell command that must exit 0 before review. It runs in a sandbox with no network, " +
			"in a folder that holds only files and the draft, as output_file or output.txt. What it prints is the worker's feedback.",
		Flag: Flag{Name: "check", Usage: "a shell `COMMAND` that must pass, in a sandbox, before the review", Once: true},
		Form: Form{
			Section: LongOptions, Order: 2, Label: "Check", Lines: 2, Code: true,
			Hint: "A shell command that must exit 0. It finds the draft in the output file, or in `output.txt`.",
		},
	},
	{
		Name: "check_timeout", Value: duration(func(s *tasks.Spec) *tasks.Duration { return &s.CheckTimeout }),
		Remote: Always, OnlyWith: "check", Shapes: Judging, validate: checkTimeoutProblem,
		Help: "Such as 90s. Default 60s.",
		Form: Form{Section: ShortOptions, Order: 13, Label: "Time limit of the check", Placeholder: "60s"},
	},
	{
		Name: "output_file", Value: fileName(func(s *tasks.Spec) *string { return &s.OutputFile }),
		Remote: Always, Templated: true, Shapes: Draft,
		Help: "A relative file name. The output is then the bare code, without fences or prose. No file is written.",
		Flag: Flag{Name: "output-file", Usage: "the `NAME` of the file being written; the draft is the code in the reply"},
		Form: Form{Section: ShortOptions, Order: 2, Label: "Output file"},
	},
	{
		Name: "output_files", Value: paths(func(s *tasks.Spec) *[]string { return &s.OutputFiles }),
		Remote: Always, Templated: true, Shapes: Draft, Feature: "output_files",
		Help: "Several files that the worker may write, as names or globs. The result is their content and a diff. No file is written.",
		Flag: Flag{Name: "output-files", Usage: "a `FILE` or glob that the worker may write or edit; repeat it for more"},
		Form: Form{Section: NotInForm},
	},
	{
		Name: "files", Value: files(func(s *tasks.Spec) *map[string]string { return &s.Files }),
		Remote: WithChecks, OnlyWith: "check", Templated: true, Shapes: Judging, validate: filesProblem,
		Help: "File name to content, such as tests, for the check. The worker does not see them.",
		Form: Form{Section: NotInForm},
	},
	{
		Name: "context_files", Value: paths(func(s *tasks.Spec) *[]string { return &s.ContextFiles }),
		Remote: Refused, Instead: "put the text in the task", Templated: true, Shapes: Draft,
		Help: "Text files to show both models, as names or globs.",
		Flag: Flag{Name: "context-file", Usage: "a text `FILE` or glob to show both models; repeat it for more; - is stdin"},
	},
	{
		Name: "attachments", Value: paths(func(s *tasks.Spec) *[]string { return &s.Attachments }),
		Remote: Refused, Instead: "describe the picture in the task", Templated: true, Shapes: Draft, Feature: "attachments",
		Help: "Images and PDFs to show both models.",
		Flag: Flag{Name: "attach", Usage: "an image or PDF `FILE` to show both models; repeat it for more"},
	},
	{
		Name: "output_schema", Value: jsonSchema(func(s *tasks.Spec) *json.RawMessage { return &s.OutputSchema }),
		Remote: Always, Shapes: Draft, Feature: "output_schema", validate: outputSchemaProblem,
		Help: "A JSON Schema that each draft must fit. The result is then in data.",
		Flag: Flag{Name: "output-schema", Usage: "a JSON Schema `FILE`, in JSON or YAML, that each draft must fit"},
		Form: Form{
			Section: LongOptions, Order: 3, Label: "Output schema", Lines: 3, Code: true,
			Hint:        "A JSON Schema that each result must fit.",
			Placeholder: `{"type": "object", "properties": {"topic": {"type": "string"}}, "required": ["topic"]}`,
		},
	},
	{
		Name: "require_approval", Value: boolean(func(s *tasks.Spec) *bool { return &s.RequireApproval }),
		Remote: Always, Shapes: Judging,
		Help: "Hold the draft for the user's own approval. You cannot give it.",
		Flag: Flag{Name: "require-approval", Usage: "hold each result for a person's approval"},
		Form: Form{Section: MainSection, Order: 3, Label: "Hold the result for my approval"},
	},
	{
		Name: "use_previous_output", Value: boolean(func(s *tasks.Spec) *bool { return &s.UsePreviousOutput }),
		Remote: Always, StepsOnly: true, Shapes: Draft,
		Help: "Receive the output of the step before. Not together with needs.",
	},
	{
		Name: "needs", Value: names(func(s *tasks.Spec) *[]string { return &s.Needs }),
		Remote: Always, StepsOnly: true, Shapes: Draft, validate: needsProblem,
		Help: "The earlier steps to wait for, by name; this step receives their outputs. [] starts at once.",
	},
	{
		Name: "critical", Value: boolean(func(s *tasks.Spec) *bool { return &s.Critical }),
		Remote: Always, StepsOnly: true, Shapes: Neither,
		Help: "Unless this step succeeds, skip all that waits for it.",
	},
}
