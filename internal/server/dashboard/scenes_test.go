package dashboard_test

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

// batchScenes makes a batch for each thing that its page can have to say, and returns their addresses by name.
func (r *rig) batchScenes() map[string]string {
	scenes := map[string]string{}
	add := func(name string, state tasks.BatchState, submission tasks.Submission) string {
		id := r.enqueue(submission)
		r.awaitBatch(id, state)
		scenes[name] = "/batches/" + id
		return id
	}
	rows := func(n int) func(func(tasks.Row, error) bool) {
		return products(n, map[int]string{1: "Titanium, 0.9 litres, 140 g, folding handle", 2: "Steel, 1.2 litres", 4: "Discontinued in blue"})
	}
	translate := []tasks.Spec{{Task: "Translate {{sku}}: {{note}}"}}
	add("trial", tasks.BatchPaused, tasks.Submission{Name: "Catalogue", Tasks: []tasks.Spec{{Task: "Describe {{sku}}: {{note}}", MaxRetries: new(1)}}, Rows: rows(2000), First: 10, Budget: 5})
	add("spot-check", tasks.BatchFinished, tasks.Submission{Name: "Catalogue in French", Tasks: translate, Rows: rows(120), SpotCheck: 0.1})
	add("advice", tasks.BatchFinished, tasks.Submission{
		Name: "Ticket topics", Tasks: []tasks.Spec{{Task: "Classify {{sku}}", OutputSchema: json.RawMessage(`{"type": "object"}`)}}, Rows: rows(12),
	})
	add("failed-step", tasks.BatchFinished, tasks.Submission{
		Name: "Manuals", Rows: products(8, map[int]string{7: "Oversized"}),
		Steps: []tasks.Spec{{Name: "French", Task: translate[0].Task, Critical: true}, {Name: "Summary", Task: "Translate the summary."}},
	})
	cancelled := add("cancelled", tasks.BatchPaused, tasks.Submission{Name: "Old catalogue", Tasks: translate, Rows: rows(8), First: 3})
	r.must(r.client.Cancel(r.t.Context(), cancelled))
	add("bad-key", tasks.BatchPaused, tasks.Submission{Name: "Release notes", Tasks: repeat(1, "Refused")}) // It stops every later call.
	return scenes
}

// sceneReply is the worker's answer in a scene, or nil for any other task.
func sceneReply(prompt string) *scripted.Reply {
	switch {
	case strings.Contains(prompt, "Refused"):
		return &scripted.Reply{Status: http.StatusUnauthorized, Text: "Incorrect API key provided"}
	case strings.Contains(prompt, "Oversized"):
		return &scripted.Reply{Status: http.StatusRequestEntityTooLarge, Text: "The request is too large"}
	case strings.Contains(prompt, "Translate"):
		return &scripted.Reply{Text: "Une bouilloire de randonnée en titane. Elle contient 0,9 litre et pèse 140 g.", InputTokens: 400, OutputTokens: 900}
	case strings.Contains(prompt, "Classify"):
		return &scripted.Reply{Text: `{"topic": "refund", "urgency": 3}`, InputTokens: 400, OutputTokens: 12}
	}
	return nil
}
