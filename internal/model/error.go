package model

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/redraft/redraft/tasks"
)

// Class says what to do about a failed call.
type Class string

// Every failure has one of these classes.
const (
	Retry Class = "retry" // Try this job again soon.
	Wait  Class = "wait"  // The account, or one model of it, waits for a time.
	Stop  Class = "stop"  // The account, or one model of it, waits for a person.
	Fail  Class = "fail"  // This job can never succeed.
)

// An Error is a classified failure.
type Error struct {
	Class Class
	// Code names the cause of a Wait or Stop.
	Code tasks.ReasonCode
	// Message is one line for users: the cause and, for a Stop, the fix. It never holds a key.
	Message string
	// After is how long the provider asked callers to wait, or zero if it did not say.
	After time.Duration
	// ModelOnly marks a Wait or Stop that leaves the account's other models usable.
	ModelOnly bool
	// Unconfirmed marks a Stop that this one request may have caused, as when a firewall blocks a
	// prompt. It holds for the account only if a ping is refused too.
	Unconfirmed bool
	// BrokeOff marks a Retry whose reply began and never ended, so that it was probably billed.
	BrokeOff bool
	// Answered marks a Retry in which the model replied, but not usably. It is no sign of an outage.
	Answered bool
}

// Stopf returns a failure that waits for a person.
func Stopf(code tasks.ReasonCode, format string, args ...any) *Error {
	return &Error{Class: Stop, Code: code, Message: fmt.Sprintf(format, args...)}
}

// MarkUnconfirmed sets Unconfirmed, and rewords Message so that it is true whether the request or the
// account is at fault. said is the provider's answer; the rest of Message is kept as advice.
func (e *Error) MarkUnconfirmed(said string) {
	e.Unconfirmed = true
	e.Message = said + ". The cause may be this request alone. If others fail too: " + strings.TrimPrefix(e.Message, said+". ")
}

// IsGatewayTimeout reports whether a status says that a gateway gave up on a model that was still at work.
func IsGatewayTimeout(status int) bool {
	const cloudflareTimeout = 524
	return status == http.StatusGatewayTimeout || status == cloudflareTimeout
}

// TimeoutAdvice ends the message of a call whose deadline passed.
const TimeoutAdvice = "If the model is only slow, raise REDRAFT_WORKER_TIMEOUT or REDRAFT_REVIEWER_TIMEOUT"

func (e *Error) Error() string { return e.Message }
