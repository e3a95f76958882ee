package queue

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

type fixedReply struct {
	goredis.UniversalClient
	reply *goredis.Cmd
}

func (r fixedReply) EvalSha(context.Context, string, []string, ...any) *goredis.Cmd { return r.reply }

func TestAnEmptyLaneIsPolledLessOftenAsItStaysEmpty(t *testing.T) {
	taken := func(messages ...any) *goredis.Cmd { return goredis.NewCmdResult([]any{messages, []any{}}, nil) }
	for name, c := range map[string]struct {
		reply        *goredis.Cmd
		quiet, delay time.Duration
	}{
		"a delivery":            {taken("a message"), time.Hour, 0},
		"just after a delivery": {taken(), 0, 0},
		"five seconds later":    {taken(), 5 * time.Second, 50*time.Millisecond - quickestPoll},
		"an hour later":         {taken(), time.Hour, slowestPoll - quickestPoll},
		"a server in trouble":   {goredis.NewCmdResult(nil, errors.New("OOM command not allowed")), 0, failurePause},
	} {
		synctest.Test(t, func(t *testing.T) {
			f, began := newFeeder(t.Context(), fixedReply{reply: c.reply}, "lane", 1), time.Now()
			f.polling.sawDelivery(began.Add(-c.quiet))
			f.EvalSha(t.Context(), "", []string{f.keys + "pending"}, 0)
			if delay := time.Since(began); delay != c.delay {
				t.Errorf("%s: the reply came after %v, want %v", name, delay, c.delay)
			}
		})
	}
}
