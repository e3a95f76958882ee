package tasks

import "time"

// A Batch is the jobs of one submission, in sum.
type Batch struct {
	ID       string     `json:"id"`
	Name     string     `json:"name"`
	State    BatchState `json:"state"`
	Priority Priority   `json:"priority"`
	Labels   Labels     `json:"labels"`
	// Cancelled is set from a cancel of the whole batch until its retry. Such a batch ends as [BatchFinished].
	Cancelled bool `json:"cancelled,omitempty"`
	// Reason says what the batch waits for, and what to do if a person must act.
	Reason     Optional   `json:"reason"`
	ReasonCode ReasonCode `json:"reason_code"`
	// Until is when a wait is expected to end.
	Until time.Time `json:"until,omitzero"`

	Total int `json:"total"`
	// Counts holds the states that some job is in.
	Counts map[State]int `json:"counts"`
	Usage
	// SetAsideUSD estimates the calls that were cut off and may have been billed. It counts against the
	// budget, and is not part of CostUSD.
	SetAsideUSD float64 `json:"set_aside_usd"`
	Budget      float64 `json:"budget,omitempty"`
	MaxWorkers  int     `json:"max_workers,omitempty"`

	CreatedAt  time.Time `json:"created_at"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
	// Steps is the graph of a pipeline. Job N is step (N-1) mod len(Steps) + 1.
	Steps  []Step `json:"steps,omitempty"`
	Report Report `json:"report"`
	// Processes are the live workers and reviewers that may take this batch's jobs.
	Processes []Process `json:"processes"`

	// TasksPerRow is set where each row repeats several tasks that are no pipeline. A row's jobs follow each other.
	TasksPerRow int `json:"-"`
	// Existing is set by a submission that returned an earlier batch.
	Existing bool `json:"-"`
}

// Ended counts the jobs that have reached an end state.
func (b Batch) Ended() int {
	ended := 0
	for state, count := range b.Counts {
		if state.Ended() {
			ended += count
		}
	}
	return ended
}

// Succeeded counts the jobs that were approved or completed.
func (b Batch) Succeeded() int { return b.Counts[Approved] + b.Counts[Completed] }

// BatchState is where a batch stands.
type BatchState string

// The states of a batch.
const (
	BatchRunning  BatchState = "running" // It moves, or waits for something that ends by itself.
	BatchPaused   BatchState = "paused"  // Nothing can move until a person acts.
	BatchFinished BatchState = "finished"
)

// ReasonCode names what a batch waits for. Its JSON is null when there is nothing. Later releases
// may add values.
type ReasonCode string

// MarshalJSON implements [encoding/json.Marshaler].
func (c ReasonCode) MarshalJSON() ([]byte, error) { return Optional(c).MarshalJSON() }

// These waits end by themselves, or when a process is started or room is made.
const (
	ReasonRateLimit  ReasonCode = "rate_limit"
	ReasonUsageLimit ReasonCode = "usage_limit"
	ReasonOutage     ReasonCode = "outage"
	ReasonNoWorker   ReasonCode = "no_worker"
	ReasonNoReviewer ReasonCode = "no_reviewer"
	ReasonStoreFull  ReasonCode = "store_full" // Redis is out of memory, or the disk is full.
	ReasonUpgrade    ReasonCode = "upgrade"    // This program, or those that are running, lack a feature of the batch.
)

// These need a person.
const (
	ReasonAuth     ReasonCode = "auth"   // A bad key, or no login.
	ReasonCredit   ReasonCode = "credit" // The account is empty.
	ReasonModel    ReasonCode = "model"  // An unknown or retired model.
	ReasonSetup    ReasonCode = "setup"  // A missing or outdated program, a retired service.
	ReasonSandbox  ReasonCode = "sandbox"
	ReasonBudget   ReasonCode = "budget"
	ReasonNoPrice  ReasonCode = "no_price" // The batch has a budget and a model has no price.
	ReasonApproval ReasonCode = "approval"
	ReasonTrial    ReasonCode = "trial" // The first jobs have ended, and the rest wait for a resume.
)

// A Step is one node of a pipeline's graph.
type Step struct {
	Name string `json:"name"`
	// After lists the steps that this one waits for, counted from 1.
	After    []int `json:"after"`
	Critical bool  `json:"critical,omitempty"`
}

// A Process is a live worker or reviewer.
type Process struct {
	Host string `json:"host"`
	PID  int    `json:"pid"`
	// Slots is how many jobs of each stage it works on at once.
	Slots     map[Stage]int `json:"slots"`
	StartedAt time.Time     `json:"started_at"`
}
