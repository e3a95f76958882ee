package dashboard_test

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/scripted"
	"github.com/redraft/redraft/tasks"
)

var screenshots = flag.String("screenshots", "", "save a picture of every page in this `folder`; docs/dashboard.png and docs/desk.png are among them")

// TestScreenshots asserts nothing. It is for whoever changes the look, to see every page at once.
func TestScreenshots(t *testing.T) {
	if *screenshots == "" {
		t.Skip("give -screenshots a folder")
	}
	s := &shop{stalled: make(chan struct{}, 100), drafts: map[string]int{}}
	models, err := scripted.Start(s.reply)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(models.Close)
	r := newRig(t, func(config *redraft.Config) {
		config.BaseURL, config.Grace = models.URL, time.Millisecond
		config.Worker.Model, config.Reviewer.Model = "scripted-worker", "scripted-reviewer"
		config.Prices = map[string]redraft.Price{"scripted-worker": {Input: 0.1, Output: 0.4}, "scripted-reviewer": {Input: 2, Output: 10}}
	}).work()
	held := r.enqueueJob(tasks.Spec{
		Name: "Trail kettle", Task: "Describe the trail kettle. Its sheet says: titanium, 0.9 litres, 140 g, folding handle.",
		ReviewCriteria: "Only facts from the sheet.", Check: "grep litres output.txt", RequireApproval: true,
	})
	r.awaitBatch(held, tasks.BatchPaused)
	paused := r.enqueue(tasks.Submission{Name: "Support replies", Tasks: repeat(400, "Answer this ticket."), Budget: 0.25, MaxWorkers: 4})
	r.awaitBatch(paused, tasks.BatchPaused)
	pipeline := r.enqueue(productPages())
	for range productPages().MaxWorkers {
		<-s.stalled
	}
	scenes := r.batchScenes()

	b := r.browse()
	maps.Copy(scenes, map[string]string{
		"overview": "/", "new": "/new", "upload": b.uploadScene(), "pipeline": "/batches/" + pipeline, "paused": "/batches/" + paused,
		"job": "/jobs/" + held, "desk": "/desk", "approve-all": "/desk/all", "error": "/nowhere", "sign-in": "/sign-in?token=wrong",
	})
	for name, address := range scenes {
		b.picture(name, address)
	}
	b.picture("desk-edit", "/desk", chromedp.Click(chromedp.CSS("#editing summary")))
	b.picture("desk-reject", "/desk", chromedp.Click(chromedp.CSS("#feedback summary")))
	b.do(chromedp.EmulateViewport(1200, 916))
	b.open("/batches/" + pipeline)
	b.save("dashboard", chromedp.CaptureScreenshot())
	b.do(chromedp.EmulateViewport(1000, 800))
	b.open("/desk")
	b.save("desk", chromedp.CaptureScreenshot())
}

// picture opens a page, takes some steps, and saves it on a phone and a desktop, dark and light.
func (b *browser) picture(name, address string, steps ...chromedp.Action[chromedp.Void]) {
	b.open(address)
	b.do(steps...)
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		testenv.Must(b.t, err)
		for _, width := range []int64{390, 1200} {
			b.do(chromedp.EmulateViewport(width, 700))
			b.save(fmt.Sprint(name, "-", width, "-", scheme), chromedp.FullScreenshot(100))
		}
	}
}

func (b *browser) save(name string, screenshot chromedp.Action[[]byte]) {
	png, err := chromedp.Run(b.ctx, screenshot)
	testenv.Must(b.t, err)
	testenv.Must(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), png, 0o644))
}

func productPages() tasks.Submission {
	step := func(name string, needs ...string) tasks.Spec {
		return tasks.Spec{Name: name, Task: name + " for {{sku}}.", Needs: needs}
	}
	return tasks.Submission{
		Name: "Product pages (scripted models)", Budget: 10, MaxWorkers: 8,
		Steps: []tasks.Spec{
			step("Fact sheet"), step("Description", "Fact sheet"), step("Questions", "Fact sheet"),
			step("French", "Description"), step("Search snippet", "Description", "Questions"), step("Page", "French", "Search snippet"),
		},
		Rows: func(yield func(tasks.Row, error) bool) {
			for n := range 200 {
				if !yield(tasks.Row{{Column: "sku", Value: fmt.Sprint("K-", n+1)}}, nil) {
					return
				}
			}
		},
	}
}

var productTask = regexp.MustCompile(`[A-Z][a-z ]+ for K-(\d+)\.`)

// A shop scripts a worker that boasts in about one draft in four, and a reviewer that rejects those.
// The worker never answers for the first product's last step, nor for any product past 140, so the
// pictures catch a batch part of the way through.
type shop struct {
	stalled chan struct{}
	mu      sync.Mutex
	drafts  map[string]int
}

func (s *shop) reply(ctx context.Context, call scripted.Call) scripted.Reply {
	if call.Model == "scripted-reviewer" {
		reply := scripted.Verdict(true, "Every claim is on the sheet.")
		if strings.LastIndex(call.Prompt, "next to nothing") > strings.LastIndex(call.Prompt, "weighs 140 g") {
			reply = scripted.Verdict(false, "It claims more than the sheet says. Give the weight.")
		}
		reply.InputTokens, reply.OutputTokens = 1300, 80
		return reply
	}
	if reply := sceneReply(call.Prompt); reply != nil {
		return *reply
	}
	task, product := "", 0
	if match := productTask.FindStringSubmatch(call.Prompt); match != nil {
		task = match[0]
		product, _ = strconv.Atoi(match[1])
	}
	if task == "Page for K-1." || product > 140 {
		s.stalled <- struct{}{}
		<-ctx.Done()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drafts[task]++
	text := "A trail kettle in titanium.\nIt holds 0.9 litres and weighs 140 g.\nThe handle folds flat."
	if n := s.drafts[task]; len(s.drafts) == 1 && n == 1 || sha256.Sum256(fmt.Append(nil, task, n))[0] < 64 {
		text = "The best kettle there is, in titanium.\nIt holds 0.9 litres and weighs next to nothing" + strings.Repeat("!", n%4) + "\nThe handle folds flat."
	}
	return scripted.Reply{Text: text, InputTokens: 400, OutputTokens: 900}
}
