package e2e

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

// The batches of the samples of format 2, by name. [TestWriteSamples] shows how they came to be.
var format2 = map[string]struct{ stored, finished string }{
	"source":    {all(3, "approved/1"), all(3, "approved/1")},
	"trial":     {"approved/1 waiting/0", all(2, "approved/1")},
	"person":    {"approved/2 held/2", "approved/2 held/3"},
	"project":   {"approved/1 approved/1 running:generate/1 waiting/1", "approved/1 approved/1 approved/2 approved/2"},
	"layers":    {"completed/1 running:generate/0", all(2, "completed/1")},
	"review-1":  {"running:review/1", "approved/1"},
	"review-2":  {"queued:review/1", "approved/1"},
	"screen":    {"running:screen/2", "approved/2"},
	"reuse":     {"approved/1 running:generate/0 waiting/0 waiting/0", all(4, "approved/1")},
	"deferred":  {"queued:generate/0 waiting/0 waiting/0 completed/1", all(4, "completed/1")},
	"announced": {"completed/1", "completed/1"},
	"shared":    {"queued:generate/0 " + all(15, "waiting/0"), all(16, "completed/1")},
	"long": {
		"approved/1 completed/1 rejected/1 failed/0 skipped/0 held/1 running:generate/0 " + all(10, "waiting/0"),
		"approved/1 completed/1 rejected/1 failed/0 skipped/0 approved/1 " + all(11, "completed/1"),
	},
	// Its secret samples jobs 2, 4, 5, 7, 11, 12, 16, 17 and 20. Job 4 is a strike, 5 is open, and 6 waits for its coin.
	"spot": {
		"completed/1 approved/1 completed/1 approved/2 running:review/1 waiting/1 " + all(14, "waiting/0"),
		"completed/1 approved/1 completed/1 approved/2 approved/1 completed/1 approved/1 completed/1 completed/1 completed/1 " +
			"approved/1 approved/1 completed/1 completed/1 completed/1 approved/1 approved/1 completed/1 completed/1 approved/1",
	},
}

// The batch "source" was submitted from this file.
const sourceSample = `tasks: [{task: "#same-1"}, {task: "#same-2"}, {task: "#same-3"}]`

var longDefault = strings.Repeat("Be brief. ", 139) + "Be kind."

func samplePDF(row string) string { return "%PDF-1.4\n" + row + "\n%%EOF" }

// numbered joins what a format makes of each number from first to last.
func numbered(format string, first, last int) string {
	var text strings.Builder
	for n := first; n <= last; n++ {
		fmt.Fprintf(&text, format, n)
	}
	return text.String()
}

// inAskedForm makes a draft into data for a task with a schema, and into the file x.txt for the task #file-x.
func inAskedForm(c rig.Call, draft string) string {
	if name, isFile := strings.CutPrefix(c.Tag, "#file-"); isFile {
		return fmt.Sprintf("%s.txt\n```\n%s\n```", name, draft)
	}
	if c.Schema != nil {
		return fmt.Sprintf(`{"text":%q}`, draft)
	}
	return draft
}

// Every release must open the samples and finish their jobs. Never write them again to make this pass.
func TestFormat2IsOpenedAndFinished(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		needShell(t)
		loadSample(t, r, "format2")
		renewEvents(t, r)
		s := openedSample{Rig: r, t: t, batches: map[string]tasks.Batch{}, jobs: map[string][]tasks.Job{}}
		for _, batch := range r.Batches() {
			s.batches[batch.Name], s.jobs[batch.Name] = batch, r.Jobs(batch.ID)
			same(t, "stored jobs of "+batch.Name, outcomes(s.jobs[batch.Name]), format2[batch.Name].stored)
		}
		if same(t, "batches", len(s.batches), len(format2)); t.Failed() {
			return
		}
		s.checkStored()
		s.finish()
		s.checkCalls()
		s.checkApply()
	})
}

// An openedSample has the batches and jobs of format 2 as they were stored, by the batch's name.
type openedSample struct {
	*rig.Rig
	t       *testing.T
	batches map[string]tasks.Batch
	jobs    map[string][]tasks.Job
}

func (s openedSample) id(name string) string { return s.batches[name].ID }

func (s openedSample) checkStored() {
	t := s.t
	for _, jobs := range s.jobs {
		for _, job := range jobs {
			for _, attempt := range job.History {
				holds(t, "a draft of "+job.ID, attempt.Draft, "stored")
				if attempt.Model != tasks.Person && job.ReusedFrom == "" && (attempt.Host != sampleHost || attempt.PID == 0) {
					t.Errorf("a draft of %s is by pid %d on %q", job.ID, attempt.PID, attempt.Host)
				}
			}
		}
	}
	spot := s.batches["spot"].Report.SpotCheck
	same(t, "the spot check", []any{spot.Rate, spot.Bound, spot.StrikeLimit, spot.Strikes, spot.Unreviewed}, []any{0.2, 4, 2, 1, 2})
	same(t, "unreviewed results", len(rig.Lines[tasks.Job](s.Run("results", s.id("spot"), "--unreviewed").Exits(ok))), 2)
	costs(t, "the cost of seven drafts", s.batches["spot"].CostUSD, 0.07)
	same(t, "the screener's verdict", s.jobs["screen"][0].History[0].Screen, &tasks.Verdict{Feedback: "Stored fault"})
	same(t, "reviews that it saved", s.batches["screen"].Report.SavedByScreener, 1)
	same(t, "the trial's reason", s.batches["trial"].ReasonCode, tasks.ReasonTrial)
	same(t, "data", string(s.jobs["trial"][0].Data), `{"text":"stored draft 1 of #data-a"}`)
	same(t, "attachments", s.jobs["trial"][0].Attachments, []string{"a.pdf"})
	same(t, "the reused job", s.jobs["reuse"][0].ReusedFrom, s.id("source")+".1")
	same(t, "reused jobs", s.batches["reuse"].Report.Reused, 1)
	same(t, "files", s.jobs["project"][0].Files, map[string]string{"a.txt": "stored draft 1 of #file-a\n"})
	edited := s.jobs["person"][0]
	same(t, "the edit", []string{edited.FinalOutput, edited.History[1].Model}, []string{"A stored edit", tasks.Person})
	same(t, "priorities", []tasks.Priority{s.batches["shared"].Priority, s.batches["review-2"].Priority}, []tasks.Priority{"high", "low"})
	same(t, "the labelled batch", rig.One[tasks.Batch](s.Run("list", "--json", "--label", "team=docs").Exits(ok)).ID, s.id("announced"))
	same(t, "the batch of the key", s.Enqueue("-f", s.WriteFile("source.yaml", sourceSample), "--first", "1", "--key", "nightly"), s.id("source"))
}

func (s openedSample) finish() {
	s.Script(func(_ context.Context, c rig.Call) scripted.Reply {
		if c.WantsVerdict {
			return c.Oblige()
		}
		return scripted.Reply{Text: inAskedForm(c, "new "+c.Draft())}
	})
	hooks := newReceiver(s.t, http.StatusNoContent)
	s.With(hooks.settings...).With("OPENAI_BASE_URL="+s.URL, "OPENAI_API_KEY="+rig.Key).Fleet()
	same(s.t, "the labels in the stored event", hooks.awaitFinishOf(s.id("announced")).Data.Labels, tasks.Labels{"team": "docs"})

	s.Finish(s.id("long"), needsPerson) // Up to here, its steps are released from the stored summary.
	s.Run("approve", s.id("long")+".6").Exits(ok)
	s.Run("reject", s.id("person")+".2", "--feedback", "New feedback").Exits(ok)
	s.Run("resume", s.id("trial")).Exits(ok)
	for name, batch := range s.batches {
		s.Run("status", batch.ID, "--wait")
		same(s.t, "finished jobs of "+name, outcomes(s.Jobs(batch.ID)), format2[name].finished)
	}
	again := runJSON(s.Rig, ok, "run", "-f", "source.yaml", "--reuse", s.id("source"))
	same(s.t, "a new batch's reused result", again[2].FinalOutput, "stored draft 1 of #same-3")
}

// checkCalls wants no call for a reply that was stored, and the stored inputs in every other.
func (s openedSample) checkCalls() {
	t := s.t
	sorted := func(tags string) string { return strings.Join(slices.Sorted(strings.FieldsSeq(tags)), " ") }
	same(t, "drafts", tags(s.Drafts()), sorted("#data-b #returned #file-c #file-d #file-top #new"+
		numbered(" #deferred-%d", 1, 3)+numbered(" #shared-%d", 1, 16)+numbered(" #step-%d", 7, 17)+numbered(" #spot-%d", 7, 20)))
	same(t, "verdicts", tags(s.Reviews()), sorted("#data-b #returned #file-c #file-d #new #same-3 #review-1 #review-2 #screened #screened "+
		"#spot-5 #spot-7 #spot-11 #spot-12 #spot-16 #spot-17 #spot-20"))
	if t.Failed() {
		t.FailNow()
	}
	judges := each(slices.Concat(s.Reviews("#screened"), s.Reviews("#review-1", "#review-2")), func(c rig.Call) string { return c.Model })
	same(t, "judges", judges, []string{rig.Worker, rig.Strong, rig.Strong, rig.Strong})
	holds(t, "the review under other criteria", s.Reviews("#same-3")[0].Prompt, "stored draft 1 of #same-3", "Stricter")
	holds(t, "the prompt after a person's feedback", s.Drafts("#returned")[0].Prompt, "Stored feedback", "New feedback")
	holds(t, "the prompt after a send-back", s.Drafts("#file-c")[0].Prompt, "final check", "stored draft 1 of #file-c")
	holds(t, "a step's prompt", s.Drafts("#step-8")[0].Prompt, "stored draft 1 of #step-1", "stored draft 1 of #step-2", "stored draft 1 of #poor")
	for _, call := range s.Drafts("#step-17", "#shared-16") {
		holds(t, "the shared default of "+call.Tag, call.System, longDefault)
	}
	row := s.Drafts("#data-b")[0]
	holds(t, "a new row's prompt", row.Prompt, "Notes on b")
	same(t, "its attachments", each(row.Attachments, func(a scripted.Attachment) string { return string(a.Data) }), []string{samplePDF("b")})
}

// checkApply starts from the folder that the stored apply left, out of which a person has since taken b.txt.
func (s openedSample) checkApply() {
	s.WriteFile("project/own.txt", "mine\n")
	s.WriteFile("project/a.txt", "stored draft 1 of #file-a\n")
	s.Run("apply", s.id("project")).Exits(ok).Says(s.id("project")+".2", "undone")
	same(s.t, "the folder", files(s.t, s.Path("project")), map[string]string{
		"own.txt": "mine\n", "a.txt": "stored draft 1 of #file-a\n", "c.txt": "new draft 1 of #file-c\n", "d.txt": "new draft 1 of #file-d\n",
	})
}
