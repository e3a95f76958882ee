// Package servertest gives the tests of the servers a Client on scripted models.
//
// The worker answers "draft N <of> TASK", where TASK is the task's word in square brackets. That word
// also chooses the course: the reviewer rejects [bad], the worker's answer to [long] is [Long], and it
// holds back its answer to [slow] until [Rig.Release].
package servertest

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/scripted"
)

// Long is a reply of 90,000 bytes, with characters of one to four.
var Long = strings.Repeat("aé€🙂", 9000)

// Feedback is what the reviewer says of [bad].
const Feedback = "It misses the point."

var marker = regexp.MustCompile(`\[(case-\w+|bad|long|slow)\]`)

// A Rig is a Client and its models.
type Rig struct {
	Client *redraft.Client
	Config redraft.Config
	// Slow receives a value for each call for [slow], as it starts.
	Slow chan struct{}

	released chan struct{}
	mu       sync.Mutex
	prompts  map[string][]string
}

// OnBoth runs a test in local mode and on Redis.
func OnBoth(t *testing.T, test func(*testing.T, *Rig)) {
	t.Run("local", func(t *testing.T) {
		t.Parallel()
		test(t, New(t, ""))
	})
	t.Run("redis", func(t *testing.T) {
		t.Parallel()
		test(t, New(t, testenv.Redis(t).URL))
	})
}

// New returns a rig that lasts until the test ends. An empty redisURL means local mode.
func New(t *testing.T, redisURL string) *Rig {
	t.Helper()
	r := &Rig{Slow: make(chan struct{}, 100), released: make(chan struct{}), prompts: map[string][]string{}}
	models, err := scripted.Start(r.reply)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(models.Close)
	r.Config = Config(models.URL, t.TempDir())
	r.Config.RedisURL = redisURL
	if r.Client, err = redraft.Open(t.Context(), r.Config); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Client.Close() })
	return r
}

// Config returns local settings that can reach the scripted models and no others. A call costs a cent.
func Config(modelsURL, dataDir string) redraft.Config {
	return redraft.Config{
		DataDir: dataDir, BaseURL: modelsURL,
		Worker: redraft.Role{Model: "drafter"}, Reviewer: redraft.Role{Model: "judge"},
		Claude: redraft.Claude{Bin: filepath.Join(dataDir, "no-such-claude")},
		Prices: map[string]redraft.Price{"drafter": {Input: 50, Output: 50}, "judge": {Input: 50, Output: 50}},
		Grace:  10 * time.Second, Logger: slog.New(slog.DiscardHandler),
	}
}

// Work has the client serve every stage until the test ends.
func (r *Rig) Work(t *testing.T) {
	var working sync.WaitGroup
	working.Go(func() {
		if err := r.Client.Work(t.Context()); err != nil && t.Context().Err() == nil {
			t.Error(err)
		}
	})
	t.Cleanup(working.Wait)
}

// Release lets the worker answer [slow], now and later.
func (r *Rig) Release() { close(r.released) }

// Prompts returns what the worker was sent for a task's word.
func (r *Rig) Prompts(word string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.prompts[word]
}

func (r *Rig) reply(ctx context.Context, call scripted.Call) scripted.Reply {
	word := strings.Trim(marker.FindString(call.Prompt), "[]")
	var reply scripted.Reply
	switch {
	case call.Model == "judge" && word == "bad":
		reply = scripted.Verdict(false, Feedback)
	case call.Model == "judge":
		reply = scripted.Verdict(true, "Good.")
	default:
		reply.Text = r.draft(ctx, word, call.Prompt)
	}
	reply.InputTokens, reply.OutputTokens = 100, 100
	return reply
}

func (r *Rig) draft(ctx context.Context, word, prompt string) string {
	r.mu.Lock()
	r.prompts[word] = append(r.prompts[word], prompt)
	n := len(r.prompts[word])
	r.mu.Unlock()
	switch word {
	case "long":
		return Long
	case "slow":
		r.Slow <- struct{}{}
		select {
		case <-r.released:
		case <-ctx.Done():
		}
	}
	return fmt.Sprintf("draft %d <of> %s", n, word)
}
