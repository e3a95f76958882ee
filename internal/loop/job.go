// Package loop holds the rules of one job: what each event makes of it. It does no I/O and has no
// clock, so all of it can be tested with no store.
//
// loop.go is the generate, check and review rule. lease.go says who may work on a job,
// control.go what a batch may do to one, and person.go what a person may.
//
// The JSON of these types is stored. Fields may be added, but never renamed or given a new meaning.
package loop

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/redraft/redraft/tasks"
)

// A Job is the record of one job. It holds no long text, only references, so it is cheap to write
// at every renewal of its lease.
type Job struct {
	State tasks.State `json:"state"`
	Stage tasks.Stage `json:"stage,omitempty"`
	Rules Rules       `json:"rules,omitzero"`
	// Inputs are the outputs of earlier steps, pinned at release.
	Inputs []Input `json:"inputs,omitempty"`
	// Layers are the changes of the steps that this one waits for, directly or not, pinned at release.
	Layers []Layer `json:"layers,omitempty"`
	// Rebase is set once the job has been sent back to start from a later state of its project.
	Rebase *Rebase `json:"rebase,omitempty"`
	// SentBack counts the times that the job's own change was left out and it got another attempt.
	SentBack int    `json:"sent_back,omitempty"`
	Error    string `json:"error,omitempty"`

	History []Attempt `json:"history,omitempty"`
	// Inherited is a person's feedback from before the first attempt, such as that to the job whose draft this one took over.
	Inherited []Text `json:"inherited,omitempty"`
	// Obsolete counts the leading attempts that were made from inputs which have since changed.
	Obsolete int `json:"obsolete,omitempty"`
	// Granted counts the attempts allowed beyond Rules.Attempts.
	Granted int `json:"granted,omitempty"`
	// Coin is where the job stands with its batch's spot check.
	Coin Coin `json:"coin,omitempty"`
	// Retried counts the attempts that came before the last retry. Their failed checks are run again.
	Retried int `json:"retried,omitempty"`
	// Round rises at each restart, so that no reply to the old inputs is taken for the new.
	Round int `json:"round,omitempty"`
	// OtherCalls are the billed calls that gave no draft or verdict, or gave it too late.
	OtherCalls []Call `json:"wasted,omitempty"`
	// Lost holds the tokens of paid calls whose reply never came. They may have been billed.
	Lost []string `json:"lost,omitempty"`
	// LostCalls says more of each of Lost. The first release neither writes nor keeps it.
	LostCalls []LostCall `json:"lost_calls,omitempty"`

	// Epoch rises on every entry to the queue. Only a delivery of the current epoch may claim.
	Epoch     int       `json:"epoch,omitempty"`
	NotBefore time.Time `json:"not_before,omitzero"`
	// Parked is set while a queued job waits for a reason of its own or of its batch, and not at a gate.
	Parked tasks.ReasonCode `json:"parked,omitempty"`
	// DeclinedBy lists the processes that gave the job back for want of a price.
	DeclinedBy []string `json:"declined_by,omitempty"`
	Lease      *Lease   `json:"lease,omitempty"`
	// PaidLeases counts the leases ever taken for a call that a budget covers.
	PaidLeases int `json:"paid_leases,omitempty"`
	// Failures and Expiries count the failed calls and lapsed leases since the last result.
	Failures int `json:"failures,omitempty"`
	Expiries int `json:"expiries,omitempty"`
	// Refusals is 1 once a call has met a rate limit since the last result, and rises each time that the job
	// meets one alone.
	Refusals int `json:"refusals,omitempty"`
	// FailingSince is when a call first failed since the last result.
	FailingSince time.Time `json:"failing_since,omitzero"`
}

// Rules are the parts of a task that decide its course.
type Rules struct {
	Attempts int   `json:"attempts"`
	Check    bool  `json:"check,omitempty"`
	Review   bool  `json:"review,omitempty"`
	Approval bool  `json:"approval,omitempty"`
	Worker   Model `json:"worker,omitzero"`
	// Escalation, if set, makes the last attempt.
	Escalation Model `json:"escalation,omitzero"`
	Reviewer   Model `json:"reviewer,omitzero"`
	// Screener, if set, judges each draft before the reviewer.
	Screener Model `json:"screener,omitzero"`
	// SpotCheck lets a coin decide whether the job is reviewed.
	SpotCheck bool `json:"spot_check,omitempty"`
}

// A Model is a model as a task names it. The zero Model is the serving process's own.
type Model struct {
	// Name is as written, with any provider.
	Name     string `json:"name"`
	Provider string `json:"provider,omitempty"`
}

// An Input is the output of an earlier step.
type Input struct {
	// Step counts from 0.
	Step     int  `json:"step"`
	Draft    Text `json:"draft"`
	Rejected bool `json:"rejected,omitempty"`
}

// A Text refers to the bytes From to To of a stored text. The zero Text is empty.
type Text struct {
	Key  string `json:"key"`
	From int    `json:"from,omitempty"`
	To   int    `json:"to"`
}

// An Attempt is one draft and what became of it.
type Attempt struct {
	Call  Call `json:"call"`
	Reply Text `json:"reply,omitzero"`
	Draft Text `json:"draft,omitzero"`
	// Changes is the draft as an encoded set of changes to files, if the job works on files.
	Changes Text `json:"changes,omitzero"`
	// Digest is the [Digest] of the draft. A check or a verdict is taken only for the draft that it names.
	Digest string `json:"digest"`
	// Flaw says why the reply is unfit to check or review.
	Flaw     string `json:"flaw,omitempty"`
	RepeatOf int    `json:"repeat_of,omitempty"`
	// ReusedFrom is the job of an earlier batch that made the draft, and paid for Call.
	ReusedFrom string `json:"reused_from,omitempty"`

	Check   *Check   `json:"check,omitempty"`
	Screen  *Screen  `json:"screen,omitempty"`
	Verdict *Verdict `json:"verdict,omitempty"`
	Review  *Call    `json:"review,omitempty"`
	Person  *Verdict `json:"person,omitempty"`
	// LaterFeedback is what a person added once the draft had been sent back or had become obsolete.
	LaterFeedback []Text `json:"later_feedback,omitempty"`
}

// A Check is the outcome of the task's check.
type Check struct {
	Passed   bool    `json:"passed"`
	ExitCode int     `json:"exit_code,omitempty"`
	TimedOut bool    `json:"timed_out,omitempty"`
	Seconds  float64 `json:"seconds"`
	Output   Text    `json:"output,omitzero"`
}

// A Screen is what the screener made of a draft: a verdict, or the reason why it gave none.
type Screen struct {
	Verdict *Verdict `json:"verdict,omitempty"`
	// Call is nil where the verdict was taken over from an earlier attempt.
	Call  *Call  `json:"call,omitempty"`
	Error string `json:"error,omitempty"`
}

// Rejects reports whether there is a screen and it found fault with the draft.
func (s *Screen) Rejects() bool { return s != nil && s.Verdict != nil && !s.Verdict.Approved }

// A Verdict is the word of the screener, the reviewer or a person.
type Verdict struct {
	Approved bool `json:"approved"`
	Feedback Text `json:"feedback,omitzero"`
	Improved Text `json:"improved,omitzero"`
}

// A Call is one request to a model.
type Call struct {
	// Token is that of the lease under which it was made.
	Token  string       `json:"token"`
	Stage  tasks.Stage  `json:"stage"`
	Model  string       `json:"model"`
	Tokens tasks.Tokens `json:"tokens"`
	Cost   Money        `json:"cost,omitempty"`
	// ResolvedModel is the provider's own name for the model that answered. It is only for show.
	ResolvedModel string `json:"resolved_model,omitempty"`
	// Unpriced marks a Cost that is not known, and Subscription one that nobody is billed for.
	Unpriced     bool `json:"unpriced,omitempty"`
	Subscription bool `json:"subscription,omitempty"`
	// Ping marks a tiny request that tested the service. It says nothing of what a job's call costs.
	Ping     bool      `json:"ping,omitempty"`
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished"`
	// Host and PID name the process that made it. They are only for show.
	Host string `json:"host,omitempty"`
	PID  int    `json:"pid,omitempty"`
}

// Digest identifies a text.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Texts lists all the texts that the attempt refers to.
func (a *Attempt) Texts() []Text { return append(a.Remarks(), a.Reply, a.Draft, a.Changes) }

// Remarks lists the texts that the check, the screener, the reviewer and a person wrote about the draft.
func (a *Attempt) Remarks() []Text {
	var texts []Text
	if a.Check != nil {
		texts = append(texts, a.Check.Output)
	}
	for _, verdict := range []*Verdict{cmp.Or(a.Screen, &Screen{}).Verdict, a.Verdict, a.Person} {
		if verdict != nil {
			texts = append(texts, verdict.Feedback, verdict.Improved)
		}
	}
	return texts
}

// Summary says how a check failed, given its output.
func (c *Check) Summary(output string) string {
	if c.TimedOut {
		return strings.TrimSpace(fmt.Sprintf("The check was stopped after %.0f s.\n%s", c.Seconds, output))
	}
	return strings.TrimSpace(fmt.Sprintf("The check exited with status %d.\n%s", c.ExitCode, output))
}
