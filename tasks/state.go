package tasks

// State is where a job stands. Later releases may add values.
type State string

// A job is in one of the first four states until it ends in one of the others.
const (
	Waiting State = "waiting" // Its batch has not released it.
	Queued  State = "queued"
	Running State = "running"
	Held    State = "held" // It waits for a person's verdict.

	Approved  State = "approved"
	Completed State = "completed" // Any check passed, and no review was asked for or the spot check left it out.
	Rejected  State = "rejected"
	Failed    State = "failed"
	Skipped   State = "skipped"
	Cancelled State = "cancelled"
)

// States lists every state, the open ones first.
func States() []State {
	return []State{Waiting, Queued, Running, Held, Approved, Completed, Rejected, Failed, Skipped, Cancelled}
}

// Ended reports whether only a retry can move the job again.
func (s State) Ended() bool {
	return s.Succeeded() || s == Rejected || s == Failed || s == Skipped || s == Cancelled
}

// Succeeded reports whether the job's output is fit to use.
func (s State) Succeeded() bool { return s == Approved || s == Completed }

// Stage is the part of an attempt that a queued or running job is at.
type Stage string

// The stages of an attempt, in order.
const (
	StageGenerate Stage = "generate"
	StageCheck    Stage = "check"
	StageScreen   Stage = "screen"
	StageReview   Stage = "review"
)

// Stages lists the stages in the order in which an attempt passes through them.
func Stages() []Stage { return []Stage{StageGenerate, StageCheck, StageScreen, StageReview} }

// TaskType is the type of the stage's asynq tasks, as queue monitors show it. Their payloads are
// private: work enters through a Client, because a task without its record is dropped.
func (s Stage) TaskType() string { return "redraft:" + string(s) }
