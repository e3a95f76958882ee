package dashboard

import (
	"bytes"
	"cmp"
	"html/template"
	"net/http"
	"net/url"
	"strconv"
	"sync"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/server/remote"
)

// A page is what the layout needs.
type page struct {
	template func() *template.Template
	Title    string
	// Live is the address that the script fetches again, if the page can change.
	Live string
	// Busy makes the script fetch that address more often.
	Busy bool
	// Held names the draft that the page's forms could approve. The script never swaps that draft
	// for another, so a person approves what they read.
	Held string
	// Problem says why the form that led here was refused.
	Problem string
	// caching replaces the usual Cache-Control.
	caching string
	Body    any
}

// A pageLoader reads what a page shows.
type pageLoader func(*http.Request) (page, error)

// parsePage parses a page's templates on first use, so that commands which show no page start sooner.
func parsePage(names ...string) func() *template.Template {
	paths := []string{"templates/layout.html", "templates/parts.html", "templates/draft.html"}
	for _, name := range names {
		paths = append(paths, "templates/"+name+".html")
	}
	return sync.OnceValue(func() *template.Template {
		return template.Must(template.New("layout.html").Funcs(words).ParseFS(files, paths...))
	})
}

var errorTemplate = parsePage("error")

func show(v pageLoader) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p, err := v(r)
		if err != nil {
			showError(w, err)
			return
		}
		p.write(w, http.StatusOK)
	}
}

func showError(w http.ResponseWriter, err error) {
	status := remote.Status(err)
	page{template: errorTemplate, Title: http.StatusText(status), Body: err.Error()}.write(w, status)
}

// write sends all of a page or none of it.
func (p page) write(w http.ResponseWriter, status int) {
	var html bytes.Buffer
	if err := p.template().Execute(&html, p); err != nil {
		http.Error(w, "the page could not be made: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", cmp.Or(p.caching, "no-store"))
	w.Header().Set("Content-Length", strconv.Itoa(html.Len()))
	w.WriteHeader(status)
	_, _ = html.WriteTo(w) // It fails only if the browser has gone.
}

// wholeNumber reads a field that counts something. An empty one is zero.
func wholeNumber(fields url.Values, name string) (int, error) {
	text := fields.Get(name)
	if text == "" {
		return 0, nil
	}
	n, err := strconv.ParseUint(text, 10, 30)
	if err != nil {
		return 0, fault.Invalidf("%s is %.40q; write a whole number, such as 2", name, text)
	}
	return int(n), nil
}
