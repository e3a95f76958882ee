package dashboard

import (
	"crypto/rand"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/server/remote"
	"github.com/redraft/redraft/internal/spec"
)

var newTemplate = parsePage("new")

// taskForms serves the form for a new task.
type taskForms struct {
	dashboard
	saved *savedForms
	// readers bounds how many forms have their tables read at once.
	readers remote.Semaphore
}

func newTaskForms(d dashboard) taskForms {
	return taskForms{d, newSavedForms(), make(remote.Semaphore, remote.MaxSubmissions)}
}

var validNonce = regexp.MustCompile(`^[[:graph:]]{1,64}$`)

// find returns the form with this nonce, or a new one if there is no nonce.
func (t taskForms) find(nonce string) savedForm {
	if !validNonce.MatchString(nonce) {
		return savedForm{nonce: rand.Text()}
	}
	return t.saved.find(strings.Clone(nonce))
}

// copy leads to a copy of the form that ?form names. The copy has an address of its own, so that going back to it
// does not make another.
func (t taskForms) copy(w http.ResponseWriter, r *http.Request) {
	form, original := t.find(""), t.find(r.URL.Query().Get("form"))
	form.values, form.file = original.values, original.file
	t.saved.save(form)
	http.Redirect(w, r, form.address(), http.StatusSeeOther)
}

// open shows a new form, or the one that ?form names.
func (t taskForms) open(r *http.Request) (page, error) {
	form := t.find(r.URL.Query().Get("form"))
	p, err := t.page(r, form, nil)
	if form.values == nil {
		// Going back takes such a page from the browser's cache, with its nonce. A new visit does not.
		p.caching = "private, no-cache"
	}
	return p, err
}

// A taskForm is what new.html shows.
type taskForm struct {
	Nonce, Started string
	// Digest names the file that the form is for, even if the server no longer has it.
	Digest  string
	Table   *uploadedTable
	Preview taskPreview
	// Main and TableOptions are in view. Short and Long are under "More options", which Open unfolds.
	Main, TableOptions, Short, Long []formInput
	Open                            bool
	AllowChecks                     bool
}

// MaxUploadBytes lets the script refuse a file as the server would.
func (taskForm) MaxUploadBytes() int { return maxUploadBytes }

// TooLarge is the message for a file past the limit.
func (taskForm) TooLarge() string { return sentence(errUploadTooLarge) }

// page shows a form, with the reason why it was refused if it was.
func (t taskForms) page(r *http.Request, form savedForm, refusal error) (page, error) {
	body := taskForm{Nonce: form.nonce, Started: form.started, Digest: form.values.Get("digest"), AllowChecks: t.allowChecks}
	if form.values != nil {
		if err := t.readers.Acquire(r.Context()); err != nil {
			return page{}, err
		}
		defer t.readers.Release()
		if form.file != nil {
			body.Table = form.table()
		}
		body.Preview = t.previewOf(form)
	}
	p := page{template: newTemplate, Title: "New task"}
	problems := problemsOf(refusal)
	if len(problems) > 0 {
		p.Problem = problems[0].String()
	}
	body.arrange(form, problems)
	p.Body = body
	return p, nil
}

// arrange fills in the inputs and sorts them into their sections. The first that was refused gets the focus.
func (f *taskForm) arrange(form savedForm, problems []formProblem) {
	focus := "task"
	if len(problems) > 0 {
		focus = problems[0].input
	} else if f.Table != nil {
		focus = "" // The page opens at the table and its notes.
	}
	for _, in := range formInputs {
		if !in.access.Allows(f.AllowChecks) {
			continue
		}
		in.Typed, in.Focus = form.values.Get(in.Name), in.Name == focus
		if i := slices.IndexFunc(problems, func(p formProblem) bool { return p.input == in.Name }); i >= 0 {
			in.Problem = problems[i].message
		}
		section, folded := &f.Short, true
		switch {
		case in.Section == spec.MainSection:
			section, folded = &f.Main, false
		case in.Section == spec.TableOptions && f.Table != nil:
			section, folded = &f.TableOptions, false
		case in.Section == spec.LongOptions:
			section = &f.Long
		}
		*section = append(*section, in)
		f.Open = f.Open || folded && (in.Typed != "" || in.Problem != "")
	}
}
