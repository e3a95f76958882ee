package engine

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func TestAStepIsRedoneWhenTheFilesThatItWasBuiltOnChange(t *testing.T) {
	w := newWorld(t, 1)
	var lastPrompt string
	approveFirst := false
	w.script = func(c *claim, request model.Request) (model.Reply, error) {
		if request.Schema != nil {
			return verdict(c.id.N > 1 || approveFirst)
		}
		if c.id.N == 2 {
			return answer("Notes.")
		}
		lastPrompt = request.Prompt
		return answer(fmt.Sprintf("a.py\n```\nstep = %d\nattempt = %d\n```", c.id.N, len(c.job.History)+1))
	}
	writes := tasks.Spec{Task: "x", OutputFiles: []string{"a.py"}, MaxRetries: new(0)}
	w.submit(tasks.Submission{Steps: []tasks.Spec{writes, {Task: "x"}, writes}})
	if w.work(5 * time.Second); !strings.Contains(lastPrompt, "step = 1\nattempt = 1") {
		t.Fatalf("the third step was not shown the first one's file:\n%s", lastPrompt)
	}

	approveFirst = true
	w.must(w.engine.Retry(t.Context(), w.job(1), RetryOptions{Rejected: true}))
	w.work(5 * time.Second)
	if w.wantCounts(map[tasks.State]int{tasks.Approved: 3}); !strings.Contains(lastPrompt, "step = 1\nattempt = 2") {
		t.Errorf("the third step still rests on the rejected file:\n%s", lastPrompt)
	}
}

func TestAStepIsRedoneWhenAnEarlierOneWritesItsFirstFiles(t *testing.T) {
	w := newWorld(t, 1)
	var lastPrompt string
	firstReply := "I cannot."
	w.script = func(c *claim, request model.Request) (model.Reply, error) {
		switch {
		case request.Schema != nil:
			return verdict(true)
		case c.id.N == 1:
			return answer(firstReply)
		case c.id.N == 2:
			return answer("Notes.")
		}
		lastPrompt = request.Prompt
		return answer("a.py\n```\nstep = 3\n```")
	}
	writes := tasks.Spec{Task: "x", OutputFiles: []string{"a.py"}, MaxRetries: new(0)}
	w.submit(tasks.Submission{Steps: []tasks.Spec{writes, {Task: "x"}, writes}})
	if w.work(5 * time.Second); lastPrompt == "" {
		t.Fatalf("the third step did not run: %v", w.status().Counts)
	}

	firstReply = "a.py\n```\nstep = 1\n```"
	w.must(w.engine.Retry(t.Context(), w.job(1), RetryOptions{Rejected: true}))
	w.work(5 * time.Second)
	if w.wantCounts(map[tasks.State]int{tasks.Approved: 3}); !strings.Contains(lastPrompt, "step = 1") {
		t.Errorf("the third step was not shown the first one's file:\n%s", lastPrompt)
	}
}
