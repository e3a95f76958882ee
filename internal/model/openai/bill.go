package openai

import (
	"encoding/json"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// A bill is the fields of a completion that bear on its price and that go-openai does not read.
type bill struct {
	ServiceTier string `json:"service_tier"`
	Usage       struct {
		// Cost is OpenRouter's figure. It is raw so that a value of another type is not read as zero.
		Cost json.RawMessage `json:"cost"`
		// BYOK marks a cost that is only a fee on top of the upstream provider's own bill.
		BYOK   bool `json:"is_byok"`
		Prompt struct {
			CacheWrite int32 `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
	} `json:"usage"`
}

func readBill(body []byte) bill {
	var b bill
	_ = json.Unmarshal(body, &b) // A field of the wrong type stays zero, and the others are still read.
	return b
}

// cost returns what the provider says that the call cost, or nil.
func (b bill) cost() *float64 {
	var usd *float64
	if json.Unmarshal(b.Usage.Cost, &usd) != nil || usd == nil || *usd < 0 || b.Usage.BYOK {
		return nil
	}
	return usd
}

func (b bill) addCacheWrite(tokens tasks.Tokens) tasks.Tokens {
	tokens.CacheWrite = int64(max(b.Usage.Prompt.CacheWrite, 0))
	if tokens.Cached+tokens.CacheWrite > tokens.Input { // Some gateways count the written tokens apart.
		tokens.Input += tokens.CacheWrite
	}
	return tokens
}

// addUsage returns reply with the usage of an earlier reply in the same call added to its own.
func addUsage(reply, earlier model.Reply) model.Reply {
	if reply.Tokens == (tasks.Tokens{}) {
		reply.ListUSD, reply.Flex = earlier.ListUSD, earlier.Flex
	} else if reply.ListUSD != nil && earlier.ListUSD != nil {
		reply.ListUSD = new(*reply.ListUSD + *earlier.ListUSD)
	} else {
		reply.ListUSD = nil
	}
	reply.Tokens.Input += earlier.Tokens.Input
	reply.Tokens.Output += earlier.Tokens.Output
	reply.Tokens.Cached += earlier.Tokens.Cached
	reply.Tokens.CacheWrite += earlier.Tokens.CacheWrite
	reply.Tokens.Reasoning += earlier.Tokens.Reasoning
	return reply
}
