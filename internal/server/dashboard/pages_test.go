package dashboard_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

// walk follows a link from page to page, and collects what a pattern finds on each.
func (r *rig) walk(address, link, pattern string) (found []string, pages int) {
	for next := []string{address}; len(next) > 0; pages++ {
		page := r.get(next[0])
		found, next = append(found, page.find(pattern)...), page.find(link)
	}
	return found, pages
}

func numbers(first, last int) (all []string) {
	for n := first; n <= last; n++ {
		all = append(all, strconv.Itoa(n))
	}
	return all
}

func TestPagesHoldEveryJobOfAStateOnce(t *testing.T) {
	onBothStores(t, func(t *testing.T, r *rig) {
		id := r.enqueue(tasks.Submission{Tasks: repeat(120, "x"), MaxWorkers: 10})
		r.must(r.client.Cancel(t.Context(), id+".2"))
		for query, want := range map[string][]string{
			"": numbers(1, 120), "?state=waiting": numbers(12, 120), "?state=cancelled": {"2"}, "?state=failed": nil, "?from=121": nil,
		} {
			got, pages := r.walk("/batches/"+id+query, `id="next" href="([^"]+)"`, `<tr id="job-(\d+)"`)
			if diff := cmp.Diff(want, got); diff != "" || pages != max((len(want)+49)/50, 1) {
				t.Errorf("%q took %d pages (-want +got):\n%s", query, pages, diff)
			}
		}
	})
}

func TestOverviewListsEveryBatchAndWhyItWaits(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.get("/").says("No batches yet", "None is running")
	var want []string
	for range 23 {
		want = slices.Insert(want, 0, r.enqueue(tasks.Submission{Tasks: repeat(1, "x")}))
	}
	got, pages := r.walk("/", `id="older" href="([^"]+)"`, `<li id="batch-([^"]+)"`)
	if diff := cmp.Diff(want, got); diff != "" || pages != 2 {
		t.Errorf("%d pages (-want +got):\n%s", pages, diff)
	}
	r.get("/").says("No worker is running")
	r.work().awaitBatch(want[0], tasks.BatchFinished)
	r.get("/").says("worker with 16 slots, reviewer with 4 slots")
}

func TestCostReport(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	for name, test := range map[string]struct {
		specs []tasks.Spec
		want  []string
	}{
		"reviewing cost more": {
			[]tasks.Spec{{Task: "x"}, {Task: "[reject]", MaxRetries: new(0)}},
			[]string{"Attempt 1 1 50% Rejected 1 50%", "This batch $0.0220", "(estimate) ≈ $0.0100", "about $0.0120 more than the estimate"},
		},
		"it cost less": {
			[]tasks.Spec{{Task: "x"}, {Task: "x", Review: new(false)}},
			[]string{"This batch $0.0120", "about $0.0080 less than the estimate"},
		},
		"no price": {
			[]tasks.Spec{{Task: "x", Model: "unpriced"}},
			[]string{"Cost unknown", "Cost per result unknown", "REDRAFT_PRICES", "Estimate: about $0.0100"},
		},
	} {
		t.Log(name)
		id := r.enqueue(tasks.Submission{Tasks: test.specs})
		r.awaitBatch(id, tasks.BatchFinished)
		if page := r.get("/batches/" + id).says(test.want...); strings.Contains(page.text(), "$0.00 ") {
			t.Errorf("something is shown as free:\n%s", page.text())
		}
	}
}

func TestJobShowsEachAttempt(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	id := r.enqueueJob(tasks.Spec{Task: "[reject]", MaxRetries: new(1)})
	r.awaitJob(id, tasks.Rejected, 2)
	page := r.get("/jobs/"+id).says("Attempt 1", "Attempt 2", "The reviewer rejected it", "Scripted feedback.", "+1 −1")
	if diff := cmp.Diff([]string{"1", "2"}, page.find(`<mark>(.*?)</mark>`)); diff != "" {
		t.Errorf("changed words (-want +got):\n%s", diff)
	}

	id = r.enqueueJob(tasks.Spec{Task: "x", Check: "echo wanted a haiku && exit 3", MaxRetries: new(0)})
	r.awaitJob(id, tasks.Rejected, 1)
	r.get("/jobs/"+id).says("Check failed with exit code 3", "wanted a haiku")
}

func TestHugeDraftsMakeASmallPage(t *testing.T) {
	t.Parallel()
	r := newRig(t).work()
	id := r.enqueueJob(tasks.Spec{Task: "[huge] [reject]", MaxRetries: new(1)})
	r.awaitJob(id, tasks.Rejected, 2)
	if size := r.get("/jobs/"+id).says("This is only the start", "too long to show in full").Body.Len(); size > 256<<10 {
		t.Errorf("the page has %d bytes", size)
	}
	whole := r.get("/jobs/" + id + "/drafts/2")
	if whole.Body.String() != r.job(id).History[1].Draft || !strings.HasPrefix(whole.Header().Get("Content-Type"), "text/plain") {
		t.Errorf("the plain draft has %d bytes and the headers %v", whole.Body.Len(), whole.Header())
	}
}

func TestLongPipelineIsDrawnAWindowAtATime(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	rows := func(yield func(tasks.Row, error) bool) {
		_ = yield(tasks.Row{{Column: "n", Value: "1"}}, nil) && yield(tasks.Row{{Column: "n", Value: "2"}}, nil)
	}
	id := r.enqueue(tasks.Submission{Steps: repeat(1000, "{{n}}"), Rows: rows})
	got, pages := r.walk("/batches/"+id+"?row=2", `href="([^"]+)">Later steps`, `<a id="step-(\d+)"`)
	if diff := cmp.Diff(numbers(1001, 2000), got); diff != "" || pages != 42 {
		t.Errorf("%d pages (-want +got):\n%s", pages, diff)
	}
	r.get(r.get("/jobs/" + id + ".1500").find(`href="([^"]+)">step 500`)[0]).says("steps 481 to 504 of 1,000, row 2 of 2")
	r.get("/batches/" + id + "?row=9&step=5000").says("steps 1,000 to 1,000 of 1,000, row 2 of 2")
}

func TestARowTellsApartJobsOfOneName(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.enqueue(tasks.Submission{
		Steps: []tasks.Spec{{Name: "Outline", Task: "{{item}}"}, {Name: "Sell the {{item}}", Task: "x"}},
		Rows:  func(yield func(tasks.Row, error) bool) { yield(tasks.Row{{Column: "item", Value: "kettle"}}, nil) },
	})
	r.get("/batches/"+id).says("1 Outline kettle queued", "2 Sell the kettle waiting")
}

func TestBadAddresses(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	id := r.enqueue(tasks.Submission{Tasks: repeat(1, "x")})
	for address, status := range map[string]int{
		"/nowhere": 404, "/batches/nothing": 404, "/jobs/" + id + ".2": 404, "/jobs/" + id + ".1/drafts/1": 404,
		"/static/": 404, "/static/absent.css": 404, "/templates/layout.html": 404,
		"/?after=nothing": 404, "/batches/" + id + "?state=sleepy": 400, "/batches/" + id + "?from=99999999999999999999": 400,
	} {
		r.send(http.MethodGet, address, nil, status)
	}
}

func BenchmarkPagesOf100000Jobs(b *testing.B) {
	for _, store := range []string{"local", "redis"} {
		b.Run(store, func(b *testing.B) {
			var options []func(*redraft.Config)
			if store == "redis" {
				options = append(options, onRedis(b))
			}
			r := newRig(b, options...)
			id := r.enqueue(tasks.Submission{Tasks: repeat(100_000, "Describe this product.")})
			for _, page := range [][2]string{
				{"batches", "/"}, {"first", "/batches/" + id}, {"last", "/batches/" + id + "?from=99951"},
				{"filtered", "/batches/" + id + "?state=waiting&from=50000"}, {"job", fmt.Sprint("/jobs/", id, ".", 100_000)},
			} {
				b.Run(page[0], func(b *testing.B) {
					for b.Loop() {
						r.get(page[1])
					}
				})
			}
		})
	}
}
