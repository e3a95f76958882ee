package dashboard

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/internal/server/remote"
	"github.com/redraft/redraft/internal/spec"
)

var newTemplate = parsePage("new")

type taskForm struct {
	// Typed holds the fields of a form that was refused.
	Typed       url.Values
	Nonce       string
	AllowChecks bool
}

// Main lists the inputs that are always in view.
func (f taskForm) Main() []formInput { return formSection(spec.MainSection, f.Typed, f.AllowChecks) }

// Short lists the options of one line.
func (f taskForm) Short() []formInput { return formSection(spec.ShortOptions, f.Typed, f.AllowChecks) }

// Long lists the options that take the whole width.
func (f taskForm) Long() []formInput { return formSection(spec.LongOptions, f.Typed, f.AllowChecks) }

func (d dashboard) newTask(r *http.Request) (page, error) {
	form := taskForm{Typed: r.PostForm, Nonce: rand.Text(), AllowChecks: d.allowChecks}
	if nonce := r.PostForm.Get("nonce"); nonce != "" {
		form.Nonce = nonce // The store may have taken the task before its answer was lost.
	}
	return page{template: newTemplate, Title: "New task", Body: form}, nil
}

// placeInFile starts each line of an error about a task file. It means nothing to someone who filled in a form.
var placeInFile = regexp.MustCompile(`(?m)^request[^:]*: `)

// submit reads the form as the API reads a task file, so the two refuse the same things.
func (d dashboard) submit(r *http.Request) (string, error) {
	file, err := taskFile(r.PostForm)
	if err != nil {
		return "", err
	}
	submission, err := remote.Parse(file, d.allowChecks)
	if err != nil {
		return "", fault.Invalidf("%s", placeInFile.ReplaceAllString(err.Error(), ""))
	}
	// The same form sent twice is one batch. Going back and changing a field makes another.
	if nonce := r.PostForm.Get("nonce"); nonce != "" {
		submission.Key = fmt.Sprintf("dashboard-%x", sha256.Sum256(append(file, nonce...)))
	}
	batch, err := d.client.Enqueue(r.Context(), submission)
	return jobPath(present.JobID(batch.ID, 1)), err
}
