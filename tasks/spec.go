package tasks

import (
	"encoding/json"
	"fmt"
	"time"
)

// A Spec describes one piece of work. Only Task is required: the zero value of every other field
// means its default, so a plain Spec is drafted, reviewed and retried twice.
type Spec struct {
	// Task says what to make.
	Task string `json:"task"`
	// Name defaults to "Task N", or "Step N" in a pipeline.
	Name string `json:"name,omitempty"`
	// SystemPrompt is for the worker.
	SystemPrompt string `json:"system_prompt,omitempty"`
	// ReviewCriteria is shown to the reviewer and to the worker.
	ReviewCriteria string `json:"review_criteria,omitempty"`

	// MaxRetries is the number of attempts after the first. Nil means 2.
	MaxRetries *int `json:"max_retries,omitempty"`
	// AutoRetry set to false allows one attempt only.
	AutoRetry *bool `json:"auto_retry,omitempty"`
	// Review set to false runs the worker alone.
	Review *bool `json:"review,omitempty"`
	// RequireApproval holds a draft that passed its check and review for a person.
	RequireApproval bool `json:"require_approval,omitempty"`

	// Model is NAME or PROVIDER:NAME. Empty means the worker's own.
	Model string `json:"model,omitempty"`
	// EscalateTo is the model for the last attempt.
	EscalateTo string `json:"escalate_to,omitempty"`
	// Temperature, MaxTokens and ReasoningEffort are sent only when set.
	Temperature     *float64 `json:"temperature,omitempty"`
	MaxTokens       int      `json:"max_tokens,omitempty"`
	ReasoningEffort string   `json:"reasoning_effort,omitempty"`

	// Reviewer is the model that reviews this task. Empty means the reviewer's own.
	Reviewer string `json:"reviewer,omitempty"`
	// ReviewEffort is the reviewer's reasoning effort.
	ReviewEffort string `json:"review_effort,omitempty"`
	// Screener is a cheap model that judges each draft first. Its rejection goes back to the worker and
	// saves a review. It never approves, and never ends a job.
	Screener string `json:"screener,omitempty"`

	// ContextFiles are names or globs. They are read at submission and shown to both models.
	ContextFiles []string `json:"context_files,omitempty"`
	// Attachments name images (PNG, JPEG, WebP, GIF) and PDFs. They are read at submission and shown to both models.
	Attachments []string `json:"attachments,omitempty"`
	// OutputSchema is a JSON Schema that each draft must fit. The result is then in [Job.Data].
	OutputSchema json.RawMessage `json:"output_schema,omitempty"`
	// OutputFile is a relative file name. With it, the draft is the code in the reply.
	OutputFile string `json:"output_file,omitempty"`
	// OutputFiles are the files that the worker may write or edit, as names or globs. The draft is then a change to them.
	OutputFiles []string `json:"output_files,omitempty"`

	// Check is a shell command that must exit 0. It runs in a sandbox, in a folder that holds a copy of any workspace,
	// then Files, and then the draft: as its OutputFiles, as OutputFile or as output.txt.
	Check string `json:"check,omitempty"`
	// Files maps relative file names to their content. The worker does not see them.
	Files map[string]string `json:"files,omitempty"`
	// CheckTimeout defaults to a minute. A time-out fails the check.
	CheckTimeout Duration `json:"check_timeout,omitempty"`

	// UsePreviousOutput gives a step the output of the step before it.
	UsePreviousOutput bool `json:"use_previous_output,omitempty"`
	// Needs names the earlier steps that a step waits for and receives. Nil waits for the step
	// before; an empty list starts at once.
	Needs []string `json:"needs,omitzero"`
	// Critical skips all that waits for this step unless it is approved or completed.
	Critical bool `json:"critical,omitempty"`
}

// Duration is a [time.Duration] that is written as text, such as "90s".
type Duration time.Duration

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) {
	return []byte(time.Duration(d).String()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil {
		return fmt.Errorf("%q is not a duration; write it as 90s or 5m", text)
	}
	*d = Duration(parsed)
	return nil
}
