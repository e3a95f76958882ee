package reuse

import (
	"slices"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/tasks"
)

// Models says which model would serve a stage of a task that names this one, or none. The answer is the name
// that a call would record, the result of [AsWritten], or empty if only the serving process knows.
type Models func(stage tasks.Stage, name string) string

// AsWritten is the answer of [Models] for a name that another process will resolve. A bare name stands for
// that model of any provider.
func AsWritten(name string) string {
	if owner, _ := provider.Split(name); owner == "" && name != "" {
		return anyProvider + name
	}
	return name
}

const anyProvider = "*:"

// aliases lists the answers of [Models] that mean the model which a call records.
func aliases(recorded string) []string {
	if recorded == "" {
		return nil
	}
	_, bare := provider.Split(recorded)
	return []string{recorded, anyProvider + bare}
}

// roleAliases is [aliases] for a call of a task that gave this name. If it gave none, the model is taken to be
// the one that the serving process still has.
func roleAliases(named, recorded string) []string {
	if named == "" {
		return append([]string{""}, aliases(recorded)...)
	}
	return aliases(recorded)
}

// modelsUsed names the models behind a result, as their calls record them.
type modelsUsed struct {
	// Worker is empty if the escalation made every draft.
	Worker string `json:"worker,omitempty"`
	// Reviewer is empty if the draft has no verdict.
	Reviewer string `json:"reviewer,omitempty"`
}

// modelsUsedBy takes a job that succeeded, and the models of the result that it took over, if any.
func modelsUsedBy(job *loop.Job, inherited modelsUsed) (m modelsUsed) {
	newest := job.Newest()
	for i := job.Obsolete; i < len(job.History); i++ {
		attempt := &job.History[i]
		escalated := i+1 >= job.Rules.Attempts && slices.Contains(aliases(attempt.Call.Model), AsWritten(job.Rules.Escalation.Name))
		switch {
		case attempt.ReusedFrom != "":
			m.Worker = inherited.Worker
		case !escalated && !attempt.IsEdit():
			m.Worker = attempt.Call.Model
		}
		// A repeated draft keeps the verdict of the attempt that it repeats.
		switch {
		case attempt.Digest != newest.Digest || attempt.Verdict == nil:
		case attempt.Review != nil:
			m.Reviewer = attempt.Review.Model
		case attempt.ReusedFrom != "":
			m.Reviewer = inherited.Reviewer
		}
	}
	return m
}

// wantedKeys holds what the new jobs ask for: each one's Task key, alone and combined with its Judging key.
type wantedKeys map[key]struct{}

func (w wantedKeys) add(f fingerprint) {
	w[f.Task], w[f.Task.with(string(f.Judging[:]))] = struct{}{}, struct{}{}
}

func (w wantedKeys) has(k key) bool {
	_, found := w[k]
	return found
}

// match returns the fingerprint under which a new job asks for an old job's result, if one does. The
// result serves the same worker and escalation, and also a task whose worker is the model that drafted it.
func (w wantedKeys) match(base fingerprint, task tasks.Spec, made modelsUsed, drafter string) (fingerprint, bool) {
	var candidates []key
	for _, worker := range roleAliases(task.Model, made.Worker) {
		candidates = append(candidates, base.Task.with(worker, task.EscalateTo))
	}
	for _, worker := range aliases(drafter) {
		candidates = append(candidates, base.Task.with(worker, task.EscalateTo), base.Task.with(worker, ""))
	}
	at := slices.IndexFunc(candidates, w.has)
	if at < 0 {
		return fingerprint{}, false
	}
	f := fingerprint{Task: candidates[at], Judging: base.Judging}
	if !*task.Review {
		return f, true
	}
	for _, reviewer := range roleAliases(task.Reviewer, made.Reviewer) {
		if judging := base.Judging.with(reviewer); w.has(f.Task.with(string(judging[:]))) {
			f.Judging = judging
			break
		}
	}
	return f, true
}
