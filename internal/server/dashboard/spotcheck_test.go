package dashboard_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/tasks"
)

func TestATrialIsResumedAndWhatWasLeftOutIsReviewed(t *testing.T) {
	onBothStores(t, func(t *testing.T, r *rig) {
		specs := repeat(60, "Write a line.")
		for i := range specs {
			specs[i].Screener = "judge"
		}
		id := r.work().enqueue(tasks.Submission{Tasks: specs, SpotCheck: 0.2, First: 2})
		page := "/batches/" + id
		r.awaitBatch(id, tasks.BatchPaused)
		r.get(page).says("The trial has ended", "This does the rest of the batch")
		r.post(page+"/resume", nil, http.StatusSeeOther)
		r.awaitBatch(id, tasks.BatchFinished)
		r.get(page).says("at most 12 of the results", "completed unreviewed", "Results by attempt", "unreviewed results reviewed")

		var left string
		for job, err := range r.client.Results(t.Context(), id, redraft.Filter{State: tasks.Completed}) {
			r.must(err)
			left = job.ID
		}
		r.get("/jobs/"+left).says("the reviewer has not seen it", "The screener let it through")
		r.post("/jobs/"+left+"/retry?unreviewed", nil, http.StatusSeeOther)
		r.awaitJob(left, tasks.Approved, 1)
		r.post(page+"/retry", url.Values{"unreviewed": {"on"}}, http.StatusSeeOther)
		r.awaitBatch(id, tasks.BatchFinished)
		r.get(page).says("60 approved", "0 went out unreviewed")
	})
}
