package provider

import (
	"math"
	"testing"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func TestCachesLongPromptsAndTiersChangeThePrice(t *testing.T) {
	t.Parallel()
	config := keys("openrouter")
	config.Prices = map[string]Price{"mine": {1, 10}, "gpt-6.1-sol": {1, 10}}
	read := model.Reply{Tokens: tasks.Tokens{Input: 100_000, Cached: 100_000}}
	written := model.Reply{Tokens: tasks.Tokens{Input: 100_000, CacheWrite: 100_000}}
	long := model.Reply{Tokens: tasks.Tokens{Input: 300_000, Cached: 100_000, Output: 10_000}}
	for name, c := range map[string]struct {
		model string
		reply model.Reply
		want  float64
	}{
		"a read":                    {"gpt-6.1-terra", read, 0.01},
		"a cheaper read":            {"claude-sonnet-5.6", read, 0.01},
		"a write":                   {"gpt-6.1-terra", written, 0.125},
		"a write, half for an hour": {"claude-sonnet-5.6", model.Reply{Tokens: written.Tokens, HourCacheWrite: 50_000}, 0.325},
		"the longest short prompt":  {"gpt-6.1-terra", model.Reply{Tokens: tasks.Tokens{Input: 272_000}}, 0.272},
		"a long prompt":             {"gpt-6.1-terra", long, 0.42 + 0.075},
		"a long prompt to Claude":   {"claude-sonnet-5.5", long, 0.42 + 0.1},
		"flex":                      {"gpt-6.1-terra", model.Reply{Tokens: long.Tokens, Flex: true}, 0.495 / 2},
		"own price, known rates":    {"gpt-6.1-sol", read, 0.01},
		"own price, unknown read":   {"mine", read, 0.1},
		"own price, unknown write":  {"mine", written, 0.125},
	} {
		if got, _ := resolve(t, config, "openrouter:"+c.model).Cost(c.reply); math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%s: got $%v, want $%v", name, got, c.want)
		}
	}
}
