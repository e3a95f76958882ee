package tasks

import (
	"encoding/json"
	"time"
)

// A Job is one task of a batch, with all that has happened to it.
type Job struct {
	// ID is BATCH.N, with N from 1 in input order.
	ID    string `json:"id"`
	Name  string `json:"name"`
	State State  `json:"state"`
	// Stage is set while the job is queued or running.
	Stage    Stage `json:"stage,omitempty"`
	Approved bool  `json:"approved"`
	// Unreviewed marks a completed job that asked for a review and that the spot check left out.
	Unreviewed bool `json:"unreviewed,omitempty"`
	// ReusedFrom is the job of an earlier batch whose draft this one took over.
	ReusedFrom string `json:"reused_from,omitempty"`
	// Attempts counts drafts. Limits and outages cost none.
	Attempts int `json:"attempts"`

	// FinalOutput is a draft of the worker's or a person's edit: the approved one, else the last that passed
	// its check, else the last whole one, else the last. Use it only if State.Succeeded.
	FinalOutput string `json:"final_output"`
	// WorkerOutput is the last raw reply.
	WorkerOutput string `json:"worker_output"`
	// Feedback is what was last said of a draft, by its check, the screener, the reviewer or a person.
	Feedback string `json:"feedback"`
	// ImprovedOutput is the reviewer's suggestion. Nothing has checked it.
	ImprovedOutput Optional `json:"improved_output"`

	// Step, from 1, and StepName are set in a pipeline.
	Step       int    `json:"step,omitempty"`
	StepName   string `json:"step_name,omitempty"`
	Row        Row    `json:"row,omitzero"`
	Task       string `json:"task"`
	OutputFile string `json:"output_file,omitempty"`

	// ReviewCriteria are the task's, filled in from the row.
	ReviewCriteria string `json:"review_criteria,omitempty"`
	// Attachments names the images and PDFs that the models were shown.
	Attachments []string `json:"attachments,omitempty"`
	// OutputSchema is the task's. It is the same for many jobs, so their JSON leaves it out.
	OutputSchema json.RawMessage `json:"-"`
	// Data is FinalOutput as JSON, if that fits OutputSchema. Decode it into your own type with [json.Unmarshal].
	Data json.RawMessage `json:"data,omitempty"`

	// Files maps each file that the final output changes to its whole content, and Diff is that change as a
	// unified diff. They are set for a job that works on files. With output_files, FinalOutput is Diff.
	Files map[string]string `json:"files,omitzero"`
	Diff  string            `json:"diff,omitempty"`

	// Error says why the job failed or was skipped, or why its last call is being tried again.
	Error Optional `json:"error"`
	// Usage covers every call for the job, also those that gave no draft or verdict.
	Usage
	History []Attempt `json:"history"`
}

// An Attempt is one draft and what became of it.
type Attempt struct {
	// Number counts from 1.
	Number int    `json:"attempt"`
	Draft  string `json:"draft"`
	// Digest is the SHA-256 of Draft, in hex. A person's verdict that names it holds for no other text.
	Digest string `json:"digest"`
	// Change is what the draft does to files, if the job works on files and the draft has no flaw. JSON leaves it out.
	Change *Change `json:"-"`
	// Call is the generation. For an edit its Model is [Person].
	Call
	// Flaw says why the reply was unfit to check or review: it was empty or cut off, did not fit the schema, or held
	// edits that could not be made.
	Flaw string `json:"flaw,omitempty"`
	// RepeatOf is the earlier attempt with the same draft, whose check and verdict were reused.
	RepeatOf int          `json:"repeat_of,omitempty"`
	Check    *CheckResult `json:"check"`
	// Screen is the screener's verdict, which approves nothing, and ScreenCall the call that gave it.
	Screen     *Verdict `json:"screen,omitempty"`
	ScreenCall *Call    `json:"screen_call,omitempty"`
	// ScreenError says why the screener gave no verdict, so that the draft went to the reviewer.
	ScreenError string   `json:"screen_error,omitempty"`
	Verdict     *Verdict `json:"verdict"`
	// Review is the call that gave Verdict.
	Review *Call `json:"review,omitempty"`
	// Person is the verdict of a person on a held draft.
	Person *Verdict `json:"person,omitempty"`
}

// A Change is what one draft does to a project.
type Change struct {
	// Files are those that differ, in order of path.
	Files []FileChange
}

// A FileChange holds a file's content without and with a draft.
type FileChange struct {
	// Path is relative, with slashes.
	Path string
	// Before is nil for a new file.
	Before *string
	After  string
}

// A Verdict is a reviewer's answer.
type Verdict struct {
	Feedback       string `json:"feedback"`
	Approved       bool   `json:"approved"`
	ImprovedOutput string `json:"improved_output,omitempty"`
}

// A CheckResult is the outcome of a task's check on one draft.
type CheckResult struct {
	Passed   bool `json:"passed"`
	ExitCode int  `json:"exit_code"`
	TimedOut bool `json:"timed_out,omitempty"`
	// Output is the head and tail of what the command printed, as plain text of 16 KiB at most.
	Output  string  `json:"output"`
	Seconds float64 `json:"seconds"`
}

// A Call is one request to a model.
type Call struct {
	Model string `json:"model"`
	// ResolvedModel is the model that answered for an alias such as claude:sonnet, if the provider named it.
	ResolvedModel string `json:"resolved_model,omitempty"`
	Usage
	StartedAt  time.Time `json:"started_at"`
	FinishedAt time.Time `json:"finished_at"`
	// Host and PID name the process that made the call. They are zero for a person's edit, and where the first
	// release stored the job.
	Host string `json:"host,omitempty"`
	PID  int    `json:"pid,omitempty"`
}

// Usage is what some calls consumed.
type Usage struct {
	Tokens Tokens `json:"tokens"`
	// CostUSD is nil if a model with no known price was called.
	CostUSD *float64 `json:"cost_usd"`
	// SubscriptionUSD is the list price of calls that a subscription covered. It is not part of
	// CostUSD and does not count against a budget.
	SubscriptionUSD float64 `json:"subscription_usd"`
}

// Tokens counts a model's input and output. Cached, which was read from a provider's cache, and
// CacheWrite, which was written to it, are separate parts of Input. Reasoning is part of Output.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	Cached     int64 `json:"cached,omitempty"`
	Reasoning  int64 `json:"reasoning,omitempty"`
	CacheWrite int64 `json:"cache_write,omitempty"`
}

// Optional is text whose JSON is null when it is empty.
type Optional string

// MarshalJSON implements [json.Marshaler].
func (o Optional) MarshalJSON() ([]byte, error) {
	if o == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(o))
}
