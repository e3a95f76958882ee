package claude

import (
	"net/http"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/model"
)

func TestRealCLICachesOnlyWhatIsShared(t *testing.T) {
	t.Parallel()
	cli := startRealCLI(t, func(w http.ResponseWriter, n int) { stream(w, n, "ok", "end_turn") })
	for _, cache := range []bool{false, true} {
		if _, err := cli.Call(t.Context(), model.Request{Prompt: "The guide.The job.", Shared: len("The guide."), Cache: cache}); err != nil {
			t.Fatal(err)
		}
	}
	sent := cli.received()
	if strings.Contains(sent[0], "cache_control") {
		t.Errorf("a lone call is marked: %s", sent[0])
	}
	before, after, _ := strings.Cut(sent[1], "cache_control")
	if !strings.Contains(before, "The guide.") || !strings.Contains(after, "The job.") || strings.Contains(after, "cache_control") {
		t.Errorf("the mark is not between the guide and the job alone: %s", sent[1])
	}
}
