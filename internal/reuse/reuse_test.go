package reuse

import (
	"slices"
	"testing"

	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/tasks"
)

func TestWhatAFingerprintCovers(t *testing.T) {
	files := map[string]key{loop.ContextKey("a"): {1}, loop.ContextKey("copy"): {1}, loop.ContextKey("b"): {2}}
	base := tasks.Spec{Task: "x", ContextFiles: []string{"a"}}
	for name, c := range map[string]struct {
		change        func(*tasks.Spec)
		task, judging bool
	}{
		"name":         {change: func(s *tasks.Spec) { s.Name = "n" }},
		"needs":        {change: func(s *tasks.Spec) { s.Needs = []string{"n"} }},
		"file name":    {change: func(s *tasks.Spec) { s.ContextFiles = []string{"copy"} }},
		"file content": {change: func(s *tasks.Spec) { s.ContextFiles = []string{"b"} }, task: true},
		"temperature":  {change: func(s *tasks.Spec) { s.Temperature = new(0.0) }, task: true},
		"criteria":     {change: func(s *tasks.Spec) { s.ReviewCriteria = "c" }, judging: true},
		"check files":  {change: func(s *tasks.Spec) { s.Files = map[string]string{"t": "1"} }, judging: true},
		"approval":     {change: func(s *tasks.Spec) { s.RequireApproval = true }, judging: true},
	} {
		changed := base
		c.change(&changed)
		a, b := fingerprintOf(base, files), fingerprintOf(changed, files)
		if task, judging := a.Task != b.Task, a.Judging != b.Judging; task != c.task || judging != c.judging {
			t.Errorf("%s changes the task: %v, and the judging: %v; want %v and %v", name, task, judging, c.task, c.judging)
		}
	}
}

func TestEqualJobsPairOffOneToOne(t *testing.T) {
	request, strict, mild, other := key{5}, key{1}, key{2}, key{3}
	x := index{{request: key{4}, n: 8}, {request: key{6}, n: 9}}
	for i, judging := range []key{strict, mild, strict, mild} {
		x = append(x, entry{request: request, fingerprint: fingerprint{Judging: judging}, n: int32(i + 1)})
	}
	slices.SortFunc(x, compareEntries)
	var got []int32
	for _, judging := range []key{mild, other, strict, strict, strict, other} {
		if e := x.take(request, judging); e != nil {
			got = append(got, e.n)
		}
	}
	if want := []int32{2, 1, 3, 4}; !slices.Equal(got, want) {
		t.Errorf("paired with %v, want %v", got, want)
	}
}
