package dashboard

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/present"
	"github.com/redraft/redraft/internal/server/remote"
	"github.com/redraft/redraft/internal/taskfile"
)

// trialRows is the size of "Try ten rows".
const trialRows = 10

var errFileGone = fault.Invalidf("the server no longer has the file; choose it again")

// receive saves the form and does what its button says. A form that brings a file starts nothing, since
// the person has not yet seen how the file is read.
func (t taskForms) receive(w http.ResponseWriter, r *http.Request) {
	var file *uploadedFile
	var refusal error
	if parts, err := r.MultipartReader(); err == nil {
		file, refusal = readUpload(r, parts)
	} else if err := readForm(r); err != nil {
		showError(w, err)
		return
	}
	form := t.sent(r.PostForm, file)
	next := form.address()
	if button := r.PostForm.Get("do"); refusal == nil && file == nil && (button == "" || button == "try") {
		if next, refusal = t.start(r, form, button == "try"); refusal == nil {
			form.started = next
		}
	}
	t.saved.save(form)
	if refusal != nil {
		t.refuse(w, r, form, refusal)
		return
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
}

// sent makes a form of what was sent: with its new file, or else with the saved one that it names.
func (t taskForms) sent(values url.Values, file *uploadedFile) savedForm {
	form := t.find(values.Get("nonce"))
	form.values = url.Values{}
	keep := func(name string) { form.values.Set(name, strings.Clone(values.Get(name))) } // A copy frees the request's body.
	for _, in := range formInputs {
		keep(in.Name)
	}
	// A mended copy of the same file is read in the same way.
	if file == nil || form.file != nil && form.file.name == file.name {
		keep("sheet")
		keep("encoding")
	}
	switch {
	case file != nil:
		form.file = file
		form.values.Set("digest", file.digest)
	case values.Get("do") == "remove":
		form.file = nil
	default:
		if keep("digest"); form.file != nil && form.file.digest != values.Get("digest") {
			form.file = nil
		}
	}
	return form
}

// start stores the form's batch, and returns the address at which to follow it.
func (t taskForms) start(r *http.Request, form savedForm, trial bool) (string, error) {
	if err := t.readers.Acquire(r.Context()); err != nil {
		return "", err
	}
	defer t.readers.Release()
	input, err := t.parse(form)
	if err != nil {
		return "", err
	}
	defer input.Close()
	if trial {
		input.First = trialRows
	}
	batch, err := t.client.Enqueue(r.Context(), input.Submission)
	if form.file == nil {
		return jobPath(present.JobID(batch.ID, 1)), err
	}
	return batchPath(batch.ID), err
}

// parse reads the form as the API reads a task file, so the two refuse the same things. The key makes
// one batch of a form that is sent twice, by either button, and another of a form that has changed.
func (t taskForms) parse(form savedForm) (*taskfile.Input, error) {
	document, err := taskFile(form.values)
	if err != nil {
		return nil, err
	}
	input, identity := &taskfile.Input{}, []string{form.nonce, string(document)}
	switch {
	case form.file != nil:
		upload := form.upload()
		identity = append(identity, form.file.digest, upload.Sheet, upload.Encoding)
		input, err = remote.ParseWithRows(document, upload, t.allowChecks)
	case form.values.Get("digest") != "":
		err = errFileGone
	default:
		input.Submission, err = remote.Parse(document, t.allowChecks)
	}
	if err != nil {
		return nil, err
	}
	input.Key = fmt.Sprintf("dashboard-%x", sha256.Sum256(fmt.Appendf(nil, "%q", identity)))
	return input, nil
}

// refuse shows the form again, without waiting for the rest of a file that is too large.
func (t taskForms) refuse(w http.ResponseWriter, r *http.Request, form savedForm, refusal error) {
	p, err := t.page(r, form, refusal)
	switch {
	case err != nil:
		showError(w, refusal)
	case errors.Is(refusal, errUploadTooLarge):
		answer := http.NewResponseController(w)
		_ = answer.EnableFullDuplex() // A writer without it holds nothing back.
		w.Header().Set("Connection", "close")
		p.write(w, http.StatusRequestEntityTooLarge)
		_ = answer.Flush()
		// Many clients read no answer until they have sent it all. The time limit bounds this.
		_, _ = io.Copy(io.Discard, r.Body)
	default:
		p.write(w, remote.Status(refusal))
	}
}
