package dashboard_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

// hold returns the id of a new batch once all its jobs are held. They are named after the batch: "A 1", "A 2".
func (r *rig) hold(name string, jobs int, task tasks.Spec) string {
	r.t.Helper()
	specs := make([]tasks.Spec, jobs)
	for i := range specs {
		specs[i] = task
		specs[i].Name, specs[i].RequireApproval = fmt.Sprint(name, " ", i+1), true
	}
	id := r.enqueue(tasks.Submission{Name: name, Tasks: specs})
	for n := range jobs {
		r.awaitJob(fmt.Sprint(id, ".", n+1), tasks.Held, 1)
	}
	return id
}

// states lists those of a batch's jobs, in order.
func (r *rig) states(batch string) string {
	r.t.Helper()
	var states []string
	for job, err := range r.client.Results(r.t.Context(), batch, redraft.Filter{}) {
		r.must(err)
		states = append(states, string(job.State))
	}
	return strings.Join(states, " ")
}

func (r *rig) expectStates(batch, want string) {
	r.t.Helper()
	if got := r.states(batch); got != want {
		r.t.Errorf("the jobs are %q, want %q", got, want)
	}
}

// target is where the link or the form with an id leads.
func (a answer) target(id string) string {
	a.t.Helper()
	found := a.find(`id="` + id + `"[^>]* (?:href|action)="([^"]+)"`)
	if len(found) != 1 {
		a.t.Fatalf("the page has %d of #%s:\n%.2000s", len(found), id, a.text())
	}
	return found[0]
}

// fill sends a page's form, and returns the page that follows.
func (r *rig) fill(page answer, id string, form url.Values) answer {
	r.t.Helper()
	return r.get(r.post(page.target(id), form, http.StatusSeeOther).Header().Get("Location"))
}

// attach writes a picture and a PDF, and returns their paths.
func (r *rig) attach(name string) []string {
	var picture bytes.Buffer
	r.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 600, 850))))
	path := filepath.Join(r.t.TempDir(), name)
	r.must(os.WriteFile(path+".html", append(picture.Bytes(), markup...), 0o600))
	r.must(os.WriteFile(path+".PDF", []byte("%PDF-1.4\n1 0 obj <</Type /Page>> endobj\n%%EOF\n"), 0o600))
	return []string{path + ".html", path + ".PDF"}
}

func TestTheDeskGoesRoundEveryBatch(t *testing.T) {
	onBothStores(t, func(_ *testing.T, r *rig) {
		r.work().get("/desk").says("No draft waits for you")
		first := r.hold("A", 2, tasks.Spec{Task: "x", ReviewCriteria: "Is polite."})
		r.awaitBatch(r.enqueueJob(tasks.Spec{Task: "x"}), tasks.BatchFinished)
		second, third := r.hold("B", 1, tasks.Spec{Task: "x"}), r.hold("C", 2, tasks.Spec{Task: "x"})
		r.get("/batches/"+third+"/desk").says("2 left", "C 1 held")

		page := r.get("/desk").says("5 left", "A 1 held", "Criteria Is polite.", "The reviewer approved it")
		page = r.get(page.target("skip")).says("Still held: A 1", "5 left", "A 2 held")
		page = r.fill(page, "approve", nil).says("Approved: A 2", "4 left", "B 1 held")
		r.get(r.get(page.target("back")).says("A 2 approved").target("back")).says("A 1 held")
		page = r.fill(page, "approve", nil).says("C 1 held") // Batch B has now finished, and the desk keeps its place.
		page = r.fill(page, "approve", nil).says("C 2 held")
		page = r.fill(page, "approve", nil).says("1 left", "A 1 held")
		r.fill(page, "approve", nil).says("0 left", "No draft waits for you")
		r.expectStates(first, "approved approved")

		r.send(http.MethodGet, "/batches/"+second+"/desk/"+first+".1", nil, http.StatusNotFound)
		r.send(http.MethodGet, "/desk/"+first, nil, http.StatusNotFound)
		r.get("/desk?seen=nothing.1+%2F..").says("No draft waits for you")
	})
}

func TestTheDeskIsLinkedWhereJobsAreHeld(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	id := r.hold("A", 2, tasks.Spec{Task: "x"})
	for _, address := range []string{"/", "/batches/" + id, "/jobs/" + id + ".1"} {
		if page := r.get(address); len(page.find(`href="(/desk)"`)) == 0 || len(page.find(`href="(/batches/`+id+`/desk)`)) == 0 {
			t.Errorf("%s lacks a link to the desk of all batches or of this one", address)
		}
	}
}

func TestApproveAllApprovesWhatWasListed(t *testing.T) {
	onBothStores(t, func(t *testing.T, r *rig) {
		first, second := r.work().hold("A", 3, tasks.Spec{Task: "x"}), r.hold("B", 1, tasks.Spec{Task: "x"})
		listed := func(page answer) []string { return page.find(`name="draft" value="([^"]+)" checked`) }
		page := r.get(r.get("/desk").target("all")).says("Approve 4 drafts?", "A 1", "B 1", "This is scripted draft 4")
		if tabs := page.find(`target="(_blank)"`); len(tabs) != 4 {
			t.Errorf("%d of 4 jobs open in a tab of their own; coming back from another would tick every draft again", len(tabs))
		}
		late := r.hold("C", 1, tasks.Spec{Task: "x"})
		r.must(r.client.Reject(t.Context(), first+".2", 1, "Again."))
		r.awaitJob(first+".2", tasks.Held, 2)

		r.post(page.target("listed"), nil, http.StatusBadRequest).says("No draft was chosen")
		r.post(page.target("listed"), url.Values{"draft": {late + ".1"}}, http.StatusBadRequest)
		again := r.post(page.target("listed"), url.Values{"draft": listed(page)[1:]}, http.StatusConflict).says("2 of 3 drafts", "Approve 3 drafts?")
		if ticked := listed(again); len(ticked) > 0 {
			t.Errorf("a second press would approve %q", ticked)
		}
		r.expectStates(first, "held held approved")
		r.expectStates(second, "approved")

		page = r.get("/batches/" + first + "/desk/all")
		r.fill(page, "listed", url.Values{"draft": listed(page)}).says("No draft waits for you")
		r.expectStates(first, "approved approved approved")
		r.expectStates(late, "held")
	})
}

func TestAJobsPageEditsAndSendsBack(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	id := r.enqueueJob(tasks.Spec{Task: "[reject]", ReviewCriteria: "Is polite.", MaxRetries: new(0)})
	r.awaitJob(id, tasks.Rejected, 1)
	page := r.get("/jobs/" + id).says("Criteria Is polite.")
	if diff := cmp.Diff([]string{"This is scripted draft 1"}, page.find(`name="text"[^>]*>\n([^<]*)`)); diff != "" {
		t.Errorf("the text to edit (-want +got):\n%s", diff)
	}
	page = r.fill(page, "edit", url.Values{"text": {"My own\r\nwords."}}).says("Attempt 2 a person’s edit")
	if job := r.job(id); job.State != tasks.Approved || job.FinalOutput != "My own\nwords." {
		t.Errorf("the job is %s with %q", job.State, job.FinalOutput)
	}

	r.post(page.target("reject"), url.Values{"feedback": {""}}, http.StatusBadRequest).says("needs feedback")
	r.fill(page, "reject", url.Values{"feedback": {"Say Sie."}}).says("Say Sie.")
	r.awaitJob(id, tasks.Rejected, 3)
	r.post(page.target("reject"), url.Values{"feedback": {"Say Sie."}}, http.StatusConflict).says("another text than the one that you saw")
}

func TestAttachmentsAreServedInert(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.enqueueJob(tasks.Spec{Task: "x", Attachments: r.attach(`a"b`)})
	links := r.get("/jobs/" + id).says(`Download a"b.PDF`).find(`<a href="([^"]+/attachments/[^"]+)"`)
	var got []string
	for _, link := range links {
		header := r.get(link).Header()
		policy, _, _ := strings.Cut(header.Get("Content-Security-Policy"), ";")
		got = append(got, strings.Join([]string{header.Get("Content-Type"), header.Get("X-Content-Type-Options"), policy, header.Get("Content-Disposition")}, "|"))
	}
	want := []string{"image/png|nosniff|sandbox|", `application/pdf|nosniff|sandbox|attachment; filename="a\"b.pdf"`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("headers (-want +got):\n%s", diff)
	}
	for _, n := range []string{"0", "3", "x"} {
		r.send(http.MethodGet, "/jobs/"+id+"/attachments/"+n, nil, http.StatusNotFound)
	}
}
