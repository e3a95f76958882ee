package provider

import (
	"context"
	"math"
	"testing"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

type fixedReply model.Reply

func (r fixedReply) Call(context.Context, model.Request) (model.Reply, error) {
	return model.Reply(r), nil
}

func (fixedReply) Inspect(context.Context) (model.Inspection, error) { return model.Inspection{}, nil }

func TestAbsurdUsageIsBounded(t *testing.T) {
	t.Parallel()
	reported := tasks.Tokens{Input: 1e6, Output: math.MaxInt64, Cached: 2e6, CacheWrite: 5, Reasoning: -1}
	bounded := tasks.Tokens{Input: 1e6, Output: maxCallTokens, Cached: 1e6}
	for _, c := range []struct{ listed, price, want float64 }{
		{0.5, 1, 0.5}, {-1, 1, 101}, {math.NaN(), 1, 101}, {1e300, 1, 101}, {-1, math.MaxFloat64, maxCallUSD},
	} {
		target := Target{Model: fixedReply{Tokens: reported, HourCacheWrite: 9, ListUSD: &c.listed}, Price: &Price{c.price, c.price}}
		reply, _ := target.Call(t.Context(), model.Request{})
		if usd, _ := target.Cost(reply); reply.Tokens != bounded || usd != c.want {
			t.Errorf("%+v: got %+v and $%v", c, reply.Tokens, usd)
		}
	}
}
