package provider

import (
	"context"

	"github.com/redraft/redraft/internal/model"
)

// No real call comes near these bounds, and millions of calls at them do not overflow a sum.
const (
	maxCallTokens = 100_000_000
	maxCallUSD    = 1000
)

// Call implements [model.Model]. Whatever the provider reported, the reply's token counts are within
// bounds, and it has a ListUSD only if that is credible.
func (t Target) Call(ctx context.Context, request model.Request) (model.Reply, error) {
	reply, err := t.Model.Call(ctx, request)
	tokens := &reply.Tokens
	for _, count := range []*int64{&tokens.Input, &tokens.Output, &tokens.Cached, &tokens.CacheWrite, &tokens.Reasoning} {
		*count = min(max(*count, 0), maxCallTokens)
	}
	tokens.Cached = min(tokens.Cached, tokens.Input)
	tokens.CacheWrite = min(tokens.CacheWrite, tokens.Input-tokens.Cached)
	reply.HourCacheWrite = min(max(reply.HourCacheWrite, 0), tokens.CacheWrite)
	if credible := reply.ListUSD != nil && *reply.ListUSD >= 0 && *reply.ListUSD <= maxCallUSD; !credible {
		reply.ListUSD = nil
	}
	return reply, err
}
