package dashboard

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

func TestEveryInputOfTheFormReachesTheTaskFile(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{"nonce": true, "digest": true, "file": true, "sheet": true, "encoding": true, "do": true}
	for _, in := range formInputs {
		file, err := taskFile(url.Values{in.Name: {"1"}})
		if seen[in.Name] || err != nil || !strings.Contains(string(file), `"`+in.key+`":"`) {
			t.Errorf("%s is a name in use (%t), or gives %s, %v", in.Name, seen[in.Name], file, err)
		}
		seen[in.Name] = true
	}
}

func TestARemoteFieldNeedsNoFormToBeOffered(t *testing.T) {
	t.Parallel()
	inputs := inputsOf(spec.Table[tasks.Submission]{
		{Name: "new_field", Remote: spec.Always, Help: "What it does."},
		{Name: "local_field", Remote: spec.Refused},
	}, true)
	if len(inputs) != 1 || inputs[0].Label != "New field" || inputs[0].Hint != "What it does." {
		t.Errorf("the inputs are %+v", inputs)
	}
}

func TestSavedFormsAreBounded(t *testing.T) {
	t.Parallel()
	saved, file := newSavedForms(), &uploadedFile{data: make([]byte, maxUploadBytes)}
	for n := range 10 {
		saved.save(savedForm{nonce: fmt.Sprint(n), file: file})
		saved.find("0")
	}
	if n := saved.byNonce.Len(); n != maxSavedBytes/maxUploadBytes || saved.find("0").file == nil || saved.find("1").file != nil {
		t.Errorf("the forms that are kept are %v", saved.byNonce.Keys())
	}
}
