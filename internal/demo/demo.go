// Package demo holds the tasks and the scripted models of "redraft demo".
package demo

import (
	"context"
	"errors"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

// thinkingTime makes the scripted models slow enough to watch in the small batches.
const thinkingTime = 250 * time.Millisecond

// A Batch is one submission of the tour, with its title.
type Batch struct {
	Title      string
	Submission tasks.Submission
}

// A Tour holds the demo's batches, its scripted models, and a throwaway folder for the store.
type Tour struct {
	Config  redraft.Config
	Batches []Batch

	server *scripted.Server
	mu     sync.Mutex
	drafts map[string]int // How many each task has been given.
}

// Start starts the scripted models on loopback.
func Start() (*Tour, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	s := &Tour{Batches: batches(quote(self) + " demo --" + CheckFlag), drafts: map[string]int{}}
	dir, err := os.MkdirTemp("", "redraft-demo-")
	if err != nil {
		return nil, err
	}
	if s.server, err = scripted.Start(s.reply); err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	s.Config = redraft.Config{
		DataDir: dir, BaseURL: s.server.URL, Sandbox: "none",
		Worker: redraft.Role{Model: "scripted-worker"}, Reviewer: redraft.Role{Model: "scripted-reviewer"},
		Prices: map[string]redraft.Price{"scripted-worker": {Input: 0.1, Output: 0.5}, "scripted-reviewer": {Input: 2, Output: 10}},
	}
	return s, nil
}

// Close stops the models and removes the folder.
func (s *Tour) Close() {
	s.server.Close()
	os.RemoveAll(s.Config.DataDir)
}

// quote writes a path for the shell that runs checks.
func quote(path string) string {
	if runtime.GOOS == "windows" {
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

func (s *Tour) reply(_ context.Context, call scripted.Call) scripted.Reply {
	if reply, ok := s.catalogReply(call); ok {
		return reply
	}
	time.Sleep(thinkingTime)
	for task, drafts := range script {
		if strings.Contains(call.Prompt, task) {
			return s.play(task, drafts, call)
		}
	}
	return scripted.Reply{}
}

// play gives a task its drafts in turn, and reviews the one that it gave last.
func (s *Tour) play(task string, drafts []draft, call scripted.Call) scripted.Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !call.WantsVerdict {
		s.drafts[task] = min(s.drafts[task]+1, len(drafts))
	}
	draft := drafts[s.drafts[task]-1]
	if call.WantsVerdict {
		return scripted.Verdict(!draft.rejected, draft.feedback)
	}
	return scripted.Reply{Text: draft.reply}
}
