package e2e

import (
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv/rig"
	"github.com/redraft/redraft/internal/scripted"
)

// photo returns a PNG file of noise, which is too large for one piece of a blob.
func photo(t *testing.T, seed byte) string {
	t.Helper()
	picture := image.NewGray(image.Rect(0, 0, 300, 300))
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(picture.Pix)
	var encoded strings.Builder
	if err := png.Encode(&encoded, picture); err != nil {
		t.Fatal(err)
	}
	return encoded.String()
}

func TestEveryModelSeesThePictureOnEveryAttempt(t *testing.T) {
	rig.OnBothBackEnds(t, func(t *testing.T, r *rig.Rig) {
		picture := photo(t, 1)
		r.WriteFile("photos/a.png", picture)
		rows := r.WriteFile("rows.csv", "id,photo\n1,photos\\a.png\n2,\n")
		id := r.Enqueue("#{{id}}", "--rows", rows, "--attach", "{{photo}}", "--screener", "cheap")
		if err := os.Remove(r.Path("photos/a.png")); err != nil {
			t.Fatal(err)
		}
		r.Script(answer(firstReview, scripted.Verdict(false, "No.")))
		r.Fleet()
		r.Finish(id, ok)

		calls := slices.Concat(r.Drafts("#1"), r.Reviews("#1"))
		same(t, "two drafts, two screenings and a review", len(calls), 5)
		for _, call := range calls {
			if got := call.Attachments; len(got) != 1 || got[0].MediaType != "image/png" || string(got[0].Data) != picture {
				t.Errorf("a call to %s had %d attachments, and not just the picture", call.Model, len(got))
			}
			holds(t, "the prompt", call.Prompt, `"photos/a.png"`)
		}
		for _, call := range slices.Concat(r.Drafts("#2"), r.Reviews("#2")) {
			same(t, "attachments of an empty cell", len(call.Attachments), 0)
		}
		same(t, "names", r.Job(id+".1").Attachments, []string{"photos/a.png"})
	})
}

func TestABadAttachmentStopsTheWholeBatch(t *testing.T) {
	r := parallel(t)
	r.WriteFile("a.png", photo(t, 1))
	r.WriteFile("cut.png", photo(t, 1)[:5000])
	rows := r.WriteFile("rows.csv", "photo\na.png\ncut.png\n")
	for _, command := range [][]string{{"enqueue"}, {"run", "--dry-run"}} {
		r.Run(append(command, "x", "--rows", rows, "--attach", "{{photo}}")...).Exits(badInput).Says("row 2", "cut.png", "save it again")
	}
	large := "%PDF-1.4\n" + strings.Repeat(" ", 11e6) + "%%EOF"
	r.WriteFile("1.pdf", large)
	r.WriteFile("2.pdf", large)
	r.Run("enqueue", "x", "--attach", "*.pdf").Exits(badInput).Says("job 1", "2.pdf", "20 MB")
	same(t, "batches", len(r.Batches()), 0)
	r.Run("run", "x", "--attach", "a.png", "--dry-run").Exits(ok).Prints("a.png (image/png, 9")
}

func TestAnAttachmentCountsByItsContent(t *testing.T) {
	r := parallel(t)
	elsewhere := r.WriteFile("a.png", photo(t, 1))
	file := r.WriteFile("tasks/tasks.yaml", `tasks: [{task: "#1"}]`)
	task := []string{"-f", file, "--attach", elsewhere}
	old := batchOf(runJSON(r, ok, append([]string{"run", "--key", "k"}, task...)...)[0])
	reuseCosts(t, r, old, 0, 0, "#1", "--attach", r.WriteFile("renamed.png", photo(t, 1)))
	r.WriteFile("a.png", photo(t, 2))
	reuseCosts(t, r, old, 1, 1, task...)
	r.Run(append([]string{"enqueue", "--key", "k"}, task...)...).Exits(badInput).Says("other tasks")
}
