package dashboard_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/ledger"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/store"
	"github.com/redraft/redraft/internal/store/redis"
	"github.com/redraft/redraft/internal/store/sqlite"
	"github.com/redraft/redraft/tasks"
)

// BenchmarkBatchPage loads the same pages of a small and a large batch.
func BenchmarkBatchPage(b *testing.B) {
	for _, backEnd := range []string{"local", "redis"} {
		b.Run(backEnd, func(b *testing.B) {
			var config redraft.Config
			r := newRig(b, func(c *redraft.Config) {
				if c.Namespace = "bench"; backEnd == "redis" {
					onRedis(b)(c)
				}
				config = *c
			})
			records := r.openLedger(config)
			for _, jobs := range []int{100, 100_000} {
				id := r.enqueue(tasks.Submission{Steps: repeat(2, "Describe {{sku}}."), Rows: products(jobs/2, nil), SpotCheck: 0.05})
				r.endJobs(records, id, jobs)
				for _, page := range [][2]string{
					{"first", ""}, {"last", fmt.Sprint("?from=", jobs-49)}, {"completed", fmt.Sprint("?state=completed&from=", jobs-70)},
					{"unreviewed", "?state=unreviewed"}, {"failed", "?state=failed"}, {"running", "?state=running"}, {"waiting", "?state=waiting"},
				} {
					b.Run(fmt.Sprint(page[0], "/", jobs), func(b *testing.B) {
						for b.Loop() {
							r.get("/batches/" + id + page[1])
						}
					})
				}
			}
		})
	}
}

func (r *rig) openLedger(config redraft.Config) *ledger.Ledger {
	var s store.Store
	var err error
	if config.RedisURL == "" {
		s, err = sqlite.Open(r.t.Context(), filepath.Join(config.DataDir, "redraft.db"))
	} else {
		server, badURL := redis.ParseURL(config.RedisURL)
		r.must(badURL)
		s, err = redis.Open(r.t.Context(), server, config.Namespace)
	}
	r.must(err)
	r.t.Cleanup(func() { s.Close() })
	records, err := ledger.Open(r.t.Context(), s, config.RedisURL == "")
	r.must(err)
	return records
}

// endJobs writes the records of a finished batch, since to run it would take minutes. The last job has failed,
// and only the twenty before it are unreviewed, so that a filter without an index would have to read them all.
func (r *rig) endJobs(records *ledger.Ledger, id string, jobs int) {
	for done := 0; done < jobs; done += 500 {
		var numbers []int
		for n := done + 1; n <= min(done+500, jobs); n++ {
			numbers = append(numbers, n)
		}
		_, err := records.Update(r.t.Context(), id, ledger.Want{Jobs: numbers}, func(t *ledger.Txn) error {
			texts := loop.Texts{}
			for _, n := range numbers {
				reply := texts.Add(n, 1, "reply", strings.Repeat("A scripted draft. ", 20))
				call := loop.Call{Stage: tasks.StageGenerate, Model: "drafter"}
				job := t.Job(n)
				*job = loop.Job{State: tasks.Completed, History: []loop.Attempt{{Call: call, Reply: reply, Draft: reply}}}
				if n == jobs {
					job.State = tasks.Failed
				} else if n >= jobs-20 {
					job.Coin = loop.CoinSkipped
				}
			}
			t.PutTexts(texts)
			t.Batch.Opened = numbers[len(numbers)-1] / t.Batch.Width
			return nil
		})
		r.must(err)
	}
}
