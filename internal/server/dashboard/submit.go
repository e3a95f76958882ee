package dashboard

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/server/remote"
	"github.com/redraft/redraft/tasks"
)

var newTemplate = parsePage("new")

type taskForm struct {
	// Typed holds the fields of a form that was refused.
	Typed       url.Values
	Nonce       string
	AllowChecks bool
}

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
	return jobPath(jobID(batch.ID, 1)), err
}

func taskFile(form url.Values) ([]byte, error) {
	line := func(name string) string { return strings.TrimSpace(form.Get(name)) }
	task := tasks.Spec{
		Task: typed(form, "task"), ReviewCriteria: typed(form, "review_criteria"), SystemPrompt: typed(form, "system_prompt"),
		Name: line("name"), Model: line("model"), EscalateTo: line("escalate_to"), OutputFile: line("output_file"),
		Check: strings.TrimSpace(typed(form, "check")), RequireApproval: form.Has("require_approval"),
	}
	if form.Has("no_review") {
		task.Review = new(false)
	}
	if form.Get("max_retries") != "" {
		retries, err := wholeNumber(form, "max_retries")
		if err != nil {
			return nil, err
		}
		task.MaxRetries = &retries
	}
	budget, err := budgetOf(form)
	if err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		Tasks  []tasks.Spec `json:"tasks"`
		Budget float64      `json:"budget,omitempty"`
	}{[]tasks.Spec{task}, budget})
}
