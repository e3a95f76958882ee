package e2e

import (
	"context"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
)

const (
	listingSchema = `{"type":"object","description":"<for> the shop","required":["sku","price"],"properties":{"sku":{"type":"integer"},"price":{"type":"number"}}}`
	listingJSON   = `{"sku":12345678901234567890,"price":1.10,"note":"<b> & co"}`
)

// mendsTheListing gets the shape of #listing right at the second attempt, and that of #never at none.
func mendsTheListing(_ context.Context, c rig.Call) scripted.Reply {
	switch {
	case c.WantsVerdict || c.Tag == "#next":
		return c.Oblige()
	case c.Tag == "#never" || c.Nth == 1:
		return scripted.Reply{Text: `{"sku":1,"price":"low"}`}
	}
	return scripted.Reply{Text: "Here it is:\n```json\n" + listingJSON + "\n```"}
}

func TestAReplyMustFitTheSchema(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		r.Script(mendsTheListing)
		r.Staff()
		steps := func(schema string) string {
			return r.WriteFile("steps.json", `{"steps": [{"task": "#listing", "output_schema": `+schema+`}, {"task": "#next", "use_previous_output": true},
				{"task": "#never", "needs": [], "max_retries": 0, "output_schema": `+schema+`}]}`)
		}
		jobs := runJSON(r, unsuccessful, "run", "-f", steps(listingSchema))
		same(t, "jobs", outcomes(jobs), "approved/2 approved/1 rejected/1")
		same(t, "data", []string{string(jobs[0].Data), string(jobs[1].Data), string(jobs[2].Data)}, []string{listingJSON, "", ""})
		same(t, "final_output", jobs[0].FinalOutput, listingJSON)
		same(t, "reviews", tags(r.Reviews()), "#listing #next")
		holds(t, "the second prompt", r.Drafts("#listing")[1].Prompt, listingSchema, "price: got string, want number")
		holds(t, "the later step's prompt", r.Drafts("#next")[0].Prompt, "\n"+listingJSON+"\n</")
		holds(t, "the status", r.Run("status", jobs[0].ID).Exits(ok).Stdout, `"price": 1.10,`)

		again := runJSON(r, unsuccessful, "run", "-f", steps("{\n "+listingSchema[1:]), "--reuse", batchOf(jobs[0]))
		same(t, "the reused job", []string{again[0].ReusedFrom, string(again[0].Data)}, []string{jobs[0].ID, listingJSON})
		changed := runJSON(r, unsuccessful, "run", "-f", steps(`{"minProperties":3,`+listingSchema[1:]), "--reuse", batchOf(jobs[0]))
		same(t, "the origin after the schema changed", changed[0].ReusedFrom, "")
	})
}

func TestTheJSONReplacesAFileOfTheWorkspace(t *testing.T) {
	r := parallel(t)
	r.Script(mendsTheListing)
	r.WriteFile("shop/listing.json", `{"sku":7}`+"\n")
	job := runJSON(r, ok, "run", "-f", r.WriteFile("task.json",
		`{"workspace": "shop", "tasks": [{"task": "#listing", "output_file": "listing.json", "output_schema": `+listingSchema+`}]}`))[0]
	same(t, "attempts", job.Attempts, 2)
	same(t, "data", string(job.Data), listingJSON)
	holds(t, "the diff", job.Diff, `-{"sku":7}`, "+"+listingJSON)
	lacks(t, "the prompt", r.Drafts()[0].Prompt, "SEARCH")
}

func TestASchemaIsCheckedAtSubmission(t *testing.T) {
	r := parallel(t)
	file := func(fields string) string { return r.WriteFile("task.json", `[{"task": "#listing", `+fields+`}]`) }
	r.Run("enqueue", "-f", file(`"output_schema": {"items": {"$ref": "other.json"}}`)).Exits(badInput).Says("#/items/$ref")
	r.Run("enqueue", "-f", file(`"output_files": ["a.json"], "output_schema": {}`)).Exits(badInput).Says("output_files")
	holds(t, "the dry run", r.Run("run", "--dry-run", "-f", file(`"output_schema": `+listingSchema)).Exits(ok).Stdout, `"required":["sku","price"]`)
}
