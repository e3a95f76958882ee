package dashboard

import (
	"net/url"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	maxSavedForms = 200
	maxSavedBytes = 4 * maxUploadBytes
)

// A savedForm is the form for a new task, as it was last sent. It does not change once it is saved.
type savedForm struct {
	// nonce names the form. It is in the page's address, so that going back finds the same form.
	nonce  string
	values url.Values
	// file is nil without an upload.
	file *uploadedFile
	// started is the address of what the form last started.
	started string
}

func (f savedForm) address() string { return "/new?" + url.Values{"form": {f.nonce}}.Encode() }

func (f savedForm) size() (bytes int) {
	for name := range f.values {
		bytes += len(f.values.Get(name))
	}
	if f.file != nil {
		bytes += len(f.file.data)
	}
	return bytes
}

// savedForms keeps the forms that were used last in memory, so that a file is sent only once.
type savedForms struct {
	mu      sync.Mutex
	byNonce *simplelru.LRU[string, savedForm]
}

func newSavedForms() *savedForms {
	byNonce, _ := simplelru.NewLRU[string, savedForm](maxSavedForms, nil) // It fails only for a size below 1.
	return &savedForms{byNonce: byNonce}
}

// find returns an empty form for a nonce that it does not know.
func (s *savedForms) find(nonce string) savedForm {
	s.mu.Lock()
	defer s.mu.Unlock()
	form, _ := s.byNonce.Get(nonce)
	form.nonce = nonce
	return form
}

func (s *savedForms) save(form savedForm) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byNonce.Add(form.nonce, form)
	total := 0
	for _, saved := range s.byNonce.Values() {
		total += saved.size()
	}
	for total > maxSavedBytes {
		_, oldest, _ := s.byNonce.RemoveOldest()
		total -= oldest.size()
	}
}
