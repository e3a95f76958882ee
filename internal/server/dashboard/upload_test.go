package dashboard_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/server/dashboard"
)

// kettleTable is a table of n rows in CSV.
func kettleTable(n int) string {
	table := "SKU,Product name\n"
	for i := range n {
		table += fmt.Sprintf("K-%d,Kettle %[1]d\n", i+1)
	}
	return table
}

// workbookOf makes an .xlsx file of sheets in CSV without quotes. They are called "Sheet 1" and so on.
func workbookOf(t testing.TB, sheets ...string) string {
	t.Helper()
	parts := map[string]string{"_rels/.rels": `<Relationships><Relationship Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`}
	var names, links string
	for i, sheet := range sheets {
		names += fmt.Sprintf(`<sheet name="Sheet %d" r:id="r%[1]d"/>`, i+1)
		links += fmt.Sprintf(`<Relationship Id="r%d" Type="x/worksheet" Target="%[1]d.xml"/>`, i+1)
		const cell, end = `<c t="inlineStr"><is><t>`, `</t></is></c>`
		rows := strings.NewReplacer(",", end+cell, "\n", end+"</row><row>"+cell).Replace(strings.TrimSpace(sheet))
		parts[fmt.Sprintf("xl/%d.xml", i+1)] = "<worksheet><sheetData><row>" + cell + rows + end + "</row></sheetData></worksheet>"
	}
	parts["xl/workbook.xml"] = "<workbook><sheets>" + names + "</sheets></workbook>"
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + links + "</Relationships>"
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for name, content := range parts {
		part, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(part, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// uploadRequest sends the file last, as the page does.
func (r *rig) uploadRequest(form url.Values, name, content string) (*http.Request, *bytes.Buffer) {
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for field := range form {
		r.must(parts.WriteField(field, form.Get(field)))
	}
	part, err := parts.CreateFormFile("file", name)
	r.must(err)
	_, err = io.WriteString(part, content)
	r.must(err)
	r.must(parts.Close())
	request := httptest.NewRequest(http.MethodPost, "/new", &body)
	request.Header.Set("Content-Type", parts.FormDataContentType())
	return request, &body
}

// upload returns the page that follows, and puts that page's hidden fields into the form.
func (r *rig) upload(form url.Values, name, content string) answer {
	r.t.Helper()
	request, _ := r.uploadRequest(form, name, content)
	sent := httptest.NewRecorder()
	r.handler.ServeHTTP(sent, request)
	if sent.Code != http.StatusSeeOther {
		r.t.Fatalf("the upload gave %d", sent.Code)
	}
	page := r.get(sent.Header().Get("Location"))
	for _, field := range []string{"nonce", "digest"} {
		form[field] = page.find(`name="` + field + `" value="([^"]+)"`)
	}
	return page
}

func TestABadUploadNamesItsCauseAndKeepsTheText(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, test := range []struct{ name, content, want string }{
		{"empty.csv", "", "empty.csv: is empty"},
		{"header.csv", "SKU,Name\n", "header.csv: has no rows"},
		{"open.csv", "SKU,Name\n1,\"never closed\n", "open.csv line 2"},
		{"report.pdf", "%PDF-1.7", "save it as plain text or CSV"},
		{"broken.xlsx", "SKU\n1\n", "is damaged"},
		{"other.csv", "Code,Name\n1,Kettle\n", `no column is called "SKU"`},
	} {
		form := url.Values{"task": {"Describe {{SKU}}"}, "review_criteria": {markup}}
		r.upload(form, test.name, test.content).says(test.want, "Describe {{SKU}}", markup)
		page := r.post("/new", form, http.StatusBadRequest).says(test.want, "Describe {{SKU}}", markup)
		if strings.Contains(page.text(), "request") {
			t.Errorf("the page speaks of a request: %s", page.text())
		}
	}
	if all := r.batches(); len(all) != 0 {
		t.Errorf("bad uploads made %d batches", len(all))
	}
}

func TestAFileOutlivesAnotherFieldsError(t *testing.T) {
	onBothStores(t, func(t *testing.T, r *rig) {
		form := url.Values{"task": {"Describe {{Product name}}"}, "max_retries": {"-1"}, "batch_name": {"Kettles"}}
		r.upload(form, "kettles.csv", kettleTable(12))
		r.post("/new", form, http.StatusBadRequest).says("Retries: ", "kettles.csv 12 rows")
		form.Set("max_retries", "1")
		form.Set("check", "true")
		r.post("/new", form, http.StatusBadRequest).says("--allow-checks")
		form.Del("check")
		r.post("/new", form, http.StatusSeeOther)
		r.post("/new", form, http.StatusSeeOther)
		all := r.batches()
		if len(all) != 1 || all[0].Name != "Kettles" || r.job(all[0].ID+".12").Task != "Describe Kettle 12" {
			t.Fatalf("the batches are %+v", all)
		}

		r.upload(form, "kettles.csv", kettleTable(13))
		r.post("/new", form, http.StatusSeeOther)
		if n := len(r.batches()); n != 2 {
			t.Errorf("with another file there are %d batches, want 2", n)
		}
	})
}

func TestAFormWhoseFileIsGoneRunsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	form := url.Values{"task": {"Describe {{SKU}}"}}
	r.upload(form, "kettles.csv", kettleTable(2))
	r.handler = dashboard.New(r.client, false)
	r.post("/new", form, http.StatusBadRequest).says("choose it again", "Describe {{SKU}}", "Go on without a table")
	form.Set("do", "remove")
	r.get(r.post("/new", form, http.StatusSeeOther).Header().Get("Location")).says("There is no table")
	if all := r.batches(); len(all) != 0 {
		t.Errorf("there are %d batches", len(all))
	}
}

func TestAnUploadHasItsNotesAndAChoiceOfEncoding(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	form := url.Values{"task": {"Visit {{Town}}"}}
	r.upload(form, "towns.csv", "Towns\n\nTown;Size\nPlze\xf2;1\n").says("skipped title line 1", "windows-1250, under Encoding", "Visit Plzeò")
	form.Set("encoding", "windows-1250")
	r.post("/new/preview", form, http.StatusOK).says("Visit Plzeň")
	form.Set("task", "Visit")
	r.post("/new/preview", form, http.StatusOK).says("every row makes the same task")
}

func TestTheFormSpeaksOfItsFieldsAndNotOfFlags(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.handler = dashboard.New(r.client, true)
	book, table := workbookOf(t, "Note\nRead me", kettleTable(2)), kettleTable(2)
	flags := regexp.MustCompile(`--[a-z]+|max_tokens|MCP|\(for `)
	for _, test := range []struct{ name, content, field, value, want string }{
		{"shop.xlsx", book, "task", "{{Note}}", "choose another under Sheet"},
		{"shop.xlsx", book, "sheet", "", "if the data is in another, choose it under Sheet"},
		{"shop.xlsx", book, "sheet", "Prices", "with cells; choose another under Sheet"},
		{"towns.csv", "SKU\nPlze\xf2\n", "encoding", "", "such as windows-1250, under Encoding"},
		{"towns.csv", "SKU\nPlzeň, Čáslav, Děčín\nPlze\xf2\n", "encoding", "", "or name its encoding under Encoding"},
		{"towns.csv", "SKU\nPlze\xff\n", "encoding", "shift_jis", "name another under Encoding"},
		{"kettles.csv", table, "budget", "", "a reply has the longest length that you set, or else"},
		{"kettles.csv", table, "output_schema", "schema.json", "the schema itself, which starts with {"},
		{"kettles.csv", table, "check", "grep {{SKU}} output.txt", "rows do not fill in check"},
		{"kettles.csv", table, "task", "x", "every row makes the same task"},
		{"gaps.csv", "SKU,Name\n,Kettle\n", "task", "{{SKU}}", "gaps.csv line 2"},
	} {
		form := url.Values{"task": {"Describe {{SKU}}"}, "do": {"preview"}}
		r.upload(form, test.name, test.content)
		form.Set(test.field, test.value)
		page := r.get(r.post("/new", form, http.StatusSeeOther).Header().Get("Location")).says(test.want)
		if found := flags.FindString(page.text()); found != "" {
			t.Errorf("with %s=%s the page speaks of %q:\n%s", test.field, test.value, found, page.text())
		}
	}
}

// A watchedAnswer notes how much of the request was unread when the answer began.
type watchedAnswer struct {
	*httptest.ResponseRecorder
	request *bytes.Buffer
	unread  int
}

func (w *watchedAnswer) WriteHeader(status int) {
	w.unread = w.request.Len()
	w.ResponseRecorder.WriteHeader(status)
}

func TestAnUploadPastTheLimitIsRefusedBeforeItIsRead(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, test := range []struct {
		name          string
		size, mostMiB int
		chunked       bool
	}{{"by its length", 25 << 20, 1, false}, {"of unknown length", 25 << 20, 17, true}, {"by one byte", 16<<20 + 1, 17, false}} {
		request, body := r.uploadRequest(url.Values{"task": {"My long task"}}, "large.csv", strings.Repeat("x", test.size))
		if test.chunked {
			request.ContentLength = -1
		}
		w := &watchedAnswer{ResponseRecorder: httptest.NewRecorder(), request: body}
		r.handler.ServeHTTP(w, request)
		answer{t, w.ResponseRecorder}.says("The file is over 16 MiB", "My long task")
		if read := test.size - w.unread; w.Code != http.StatusRequestEntityTooLarge || read > test.mostMiB<<20 {
			t.Errorf("%s: the answer is %d, after %d bytes", test.name, w.Code, read)
		}
	}
}

func TestAnUploadThatIsCutShortIsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	request, body := r.uploadRequest(url.Values{"task": {"My long task"}}, "kettles.csv", kettleTable(100))
	body.Truncate(body.Len() - 200)
	page := answer{t, httptest.NewRecorder()}
	r.handler.ServeHTTP(page.ResponseRecorder, request)
	if page.says("did not arrive whole", "My long task"); strings.Contains(page.text(), "kettles.csv") {
		t.Error("a part of the file was taken")
	}
}
