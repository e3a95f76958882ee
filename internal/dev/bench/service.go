package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/scripted"
)

// The measures of cost name models that have a list price.
const (
	listedWorker   = "gpt-6-luna"
	listedScreener = "gpt-6.1-terra"
	listedReviewer = "gpt-6.1-sol"
)

const shortDraftBytes = 600

// A judge gives a model's verdict on one draft of a task. The first draft is number 0.
type judge func(model string, task, draft int) (approved bool)

func approveAll(string, int, int) bool { return true }

// A service is a scripted provider that counts tokens from the text, and caches as OpenAI does.
type service struct {
	judge    judge
	callTime time.Duration

	mu     sync.Mutex
	drafts map[int]int // How many each task has been given.
	cache  promptCache
}

// ServeHTTP answers a request for a chat completion.
func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request chatRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	prompt, prefixes := request.prompt()
	number := taskNumber.FindStringSubmatch(prompt)
	if number == nil {
		http.Error(w, "the prompt holds no task", http.StatusBadRequest)
		return
	}
	task, _ := strconv.Atoi(number[1]) // The pattern matches only digits.

	read, written := s.cache.look(request.Model, prefixes)
	_ = sleep(r.Context(), s.callTime) // If the caller has gone, the reply goes nowhere.
	s.cache.keep(request.Model, prefixes)

	text := s.answer(request.Model, task)
	content, _ := json.Marshal(text) // A string always marshals.
	fmt.Fprintf(w, `{"choices":[{"message":{"role":"assistant","content":%s},"finish_reason":"stop"}],"usage":{`+
		`"prompt_tokens":%d,"completion_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d,"cache_write_tokens":%d}}}`,
		content, tokens(prompt), tokens(text), read, written)
}

func (s *service) answer(model string, task int) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch given := s.drafts[task]; {
	case model == listedWorker:
		s.drafts[task]++
		return strings.TrimSpace(draft(task*10 + given)[:shortDraftBytes])
	case s.judge(model, task, given-1):
		return scripted.Verdict(true, "It does the task and meets the criteria.").Text
	default:
		return scripted.Verdict(false, "The second paragraph contradicts the first.").Text
	}
}
