package dashboard

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/server/remote"
	"github.com/redraft/redraft/internal/taskfile"
)

// A formProblem is one reason why the form for a new task cannot be run.
type formProblem struct {
	// input and label are empty unless the problem is in one input.
	input, label string
	message      string
}

func (p formProblem) String() string {
	if p.label == "" {
		return p.message
	}
	return p.label + ": " + p.message
}

// problemsOf splits an error into the problems that it joins, and finds the input of each.
func problemsOf(err error) (all []formProblem) {
	if err == nil {
		return nil
	}
	if _, fromFile := errors.AsType[*taskfile.Error](err); !fromFile {
		return []formProblem{{message: inFormWords(err.Error())}}
	}
	joined, isJoined := err.(interface{ Unwrap() []error })
	if !isJoined {
		problem, _ := errors.AsType[*taskfile.Error](err)
		return []formProblem{placeInForm(*problem)}
	}
	for _, one := range joined.Unwrap() {
		if _, fromFile := errors.AsType[*taskfile.Error](one); fromFile {
			all = append(all, problemsOf(one)...)
		}
	}
	return all
}

func placeInForm(e taskfile.Error) formProblem {
	inRow := e.File != remote.Request
	ofBatch := !inRow && e.Part == ""
	i := slices.IndexFunc(formInputs, func(in formInput) bool { return in.key == e.Field && in.ofBatch == ofBatch })
	var p formProblem
	if i >= 0 {
		p.input, p.label, e.Field = formInputs[i].Name, formInputs[i].Label, ""
	}
	if p.message = e.Error(); !inRow {
		p.message = strings.TrimPrefix(e.Field+": "+e.Message, ": ")
	}
	p.message = inFormWords(p.message)
	return p
}

var (
	placeInRequest = regexp.MustCompile(` \(for ` + remote.Request + `[^)]*\)$`)
	flagsAsInputs  = strings.NewReplacer("with --sheet", "under Sheet", "with --encoding", "under Encoding")
)

// inFormWords fits a message of package taskfile to the form, which has inputs in place of flags and of a task file.
func inFormWords(message string) string {
	return flagsAsInputs.Replace(placeInRequest.ReplaceAllString(message, ""))
}
