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
	err error
}

func (r fixedReply) EvalSha(context.Context, string, []string, ...any) *goredis.Cmd {
	return goredis.NewCmdResult(nil, r.err)
}

func TestAnEmptyLaneIsPolledLessOftenAsItStaysEmpty(t *testing.T) {
	for name, c := range map[string]struct {
		reply        error
		quiet, delay time.Duration
	}{
		"a delivery":            {nil, time.Hour, 0},
		"just after a delivery": {goredis.Nil, 0, 0},
		"five seconds later":    {goredis.Nil, 5 * time.Second, 50*time.Millisecond - quickestPoll},
		"an hour later":         {goredis.Nil, time.Hour, slowestPoll - quickestPoll},
		"a server in trouble":   {errors.New("OOM command not allowed"), 0, failurePause},
	} {
		synctest.Test(t, func(t *testing.T) {
			client, began := pollingClient{UniversalClient: fixedReply{err: c.reply}, pollTimer: &pollTimer{}}, time.Now()
			client.pollTimer.sawDelivery(began.Add(-c.quiet))
			err := client.EvalSha(t.Context(), "", nil).Err()
			if delay := time.Since(began); delay != c.delay || !errors.Is(err, c.reply) {
				t.Errorf("%s: got %v after %v, want %v after %v", name, err, delay, c.reply, c.delay)
			}
		})
	}
}
