package dashboard

import (
	"fmt"
	"mime"
	"net/http"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/redraft/redraft/internal/fault"
)

// An attachmentLink is a picture or a PDF as a page refers to it.
type attachmentLink struct {
	Name, Address string
	PDF           bool
}

// Attached goes by the files' names, so that a page is made without reading them.
func (p jobPage) Attached() []attachmentLink {
	links := make([]attachmentLink, len(p.Attachments))
	for i, name := range p.Attachments {
		links[i] = attachmentLink{filepath.Base(name), fmt.Sprint(jobPath(p.ID), "/attachments/", i+1), strings.EqualFold(path.Ext(name), ".pdf")}
	}
	return links
}

// serveAttachment sends a file so that it can run no script. Its type follows from its content and is never SVG or
// HTML, a PDF is only for saving, and a file that is opened by itself is in a sandbox.
func (d dashboard) serveAttachment(w http.ResponseWriter, r *http.Request) {
	n, err := strconv.Atoi(r.PathValue("n"))
	if err != nil {
		showError(w, fault.NotFoundf("there is no attachment %.20q; they count from 1", r.PathValue("n")))
		return
	}
	file, err := d.client.Attachment(r.Context(), r.PathValue("job"), n-1)
	if err != nil {
		showError(w, err)
		return
	}
	if !strings.HasPrefix(file.MediaType, "image/") {
		// The name ends in .pdf whatever it was, so that the saved file is not opened as something else.
		name := strings.TrimSuffix(filepath.Base(file.Name), filepath.Ext(file.Name)) + ".pdf"
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	}
	w.Header().Set("Content-Type", file.MediaType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	// A browser lays out a picture that is opened by itself with inline styles.
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	_, _ = w.Write(file.Data) // It fails only if the browser has gone.
}
