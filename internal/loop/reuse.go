package loop

import (
	"fmt"
	"path"
	"slices"
)

// A Result is a job's final draft in the form in which a job of a later batch takes it over.
type Result struct {
	// Attempt has the draft and what was said of it, and nothing that was paid.
	Attempt Attempt `json:"attempt"`
	// Instructions are the feedback with which a person had sent the job back.
	Instructions []Text `json:"instructions,omitempty"`
}

// Result returns the result of a job that succeeded and has the given id.
func (j *Job) Result(id string) Result {
	attempt := *j.Newest()
	call := attempt.Call
	attempt.Call = Call{Stage: call.Stage, Model: call.Model, Tokens: call.Tokens, Started: call.Started, Finished: call.Finished, Host: call.Host, PID: call.PID}
	attempt.ReusedFrom, attempt.RepeatOf, attempt.Review, attempt.LaterFeedback = id, 0, nil, nil
	if screen := attempt.Screen; screen != nil {
		attempt.Screen = &Screen{Verdict: screen.Verdict, Error: screen.Error}
	}
	return Result{Attempt: attempt, Instructions: j.Instructions()}
}

// Texts lists the texts that the result refers to.
func (r Result) Texts() []Text {
	return slices.Concat(r.Attempt.Texts(), r.Instructions)
}

// Unjudged returns the draft alone, to be judged as a new one is. A person's instructions still hold.
func (r Result) Unjudged() Result {
	old := r.Attempt
	r.Attempt = Attempt{Call: old.Call, Reply: old.Reply, Draft: old.Draft, Changes: old.Changes, Digest: old.Digest, ReusedFrom: old.ReusedFrom}
	return r
}

// TakeOver makes a result the first attempt of a waiting job that has none. The inputs and layers must be those
// that the result was made from. [Job.Release] then goes on from whatever the attempt still lacks.
func (j *Job) TakeOver(result Result, inputs []Input, layers []Layer) {
	j.History, j.Inherited, j.Inputs, j.Layers = []Attempt{result.Attempt}, result.Instructions, inputs, layers
}

// Fingerprint is equal for equal texts that [Texts.Add] took in, whatever their job and batch.
func (t Text) Fingerprint() string { return fmt.Sprint(path.Base(t.Key), " ", t.From, t.To) }

// ReusedFrom names the job whose draft this one took over. It is empty once the job has begun anew.
func (j *Job) ReusedFrom() string {
	if len(j.Current()) == 0 {
		return ""
	}
	return j.Current()[0].ReusedFrom
}
