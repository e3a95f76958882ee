package openai

import (
	"unicode"

	goopenai "github.com/sashabaranov/go-openai"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

func reportedTokens(usage goopenai.Usage) tasks.Tokens {
	tokens := tasks.Tokens{Input: int64(max(usage.PromptTokens, 0)), Output: int64(max(usage.CompletionTokens, 0))}
	if tokens.Input > 0 {
		// Gemini bills its thinking as output, but counts it only in the total.
		if unlisted := int64(usage.TotalTokens) - tokens.Input - tokens.Output; unlisted > 0 {
			tokens.Output += unlisted
			tokens.Reasoning = unlisted
		}
	}
	if details := usage.CompletionTokensDetails; details != nil {
		tokens.Reasoning = max(tokens.Reasoning, int64(details.ReasoningTokens))
	}
	if details := usage.PromptTokensDetails; details != nil {
		tokens.Cached = int64(max(details.CachedTokens, 0))
	}
	if tokens.Cached > tokens.Input { // Some gateways count the cached tokens apart.
		tokens.Input += tokens.Cached
	}
	return tokens
}

// withEstimates fills in what the server did not count, so that a budget still holds.
func withEstimates(tokens tasks.Tokens, request model.Request, text string) tasks.Tokens {
	if tokens.Input == 0 {
		tokens.Input = request.EstimateInput()
	}
	if tokens.Output == 0 {
		tokens.Output = model.EstimateTokens(len(text))
	}
	return tokens
}

const (
	// Context windows are usually multiples of windowStep, and a cut prompt fills one to within
	// windowSlack tokens.
	windowStep  = 1024
	windowSlack = 8
	// halfWindowExtra is what Ollama keeps beyond half the window when it cuts there: 2,050 tokens of 4,096.
	halfWindowExtra = 2
)

// promptWasCut reports whether the server counted too few tokens for the prompt. A false alarm fails
// a good job, so the less the count looks like a full window, the further it must fall short. One
// that is smaller than any window is taken for a placeholder.
func promptWasCut(request model.Request, counted int64) bool {
	if counted < windowStep-windowSlack || int64(len(request.System)+len(request.Prompt)) <= counted {
		return false
	}
	fewest := fewestTokens(request.System) + fewestTokens(request.Prompt)
	switch {
	case counted > windowStep && (isPowerOfTwo(counted) || isPowerOfTwo(counted-halfWindowExtra)):
		return max(fewest, fewTokens(request.System)+fewTokens(request.Prompt)) > counted
	case (counted+windowSlack)%windowStep <= 2*windowSlack:
		return fewest > counted
	default:
		return fewest > 2*counted
	}
}

func isPowerOfTwo(n int64) bool { return n&(n-1) == 0 }

// fewTokens is a low estimate of a text's tokens: one for five visible characters. Only repetitive text
// takes fewer.
func fewTokens(text string) int64 {
	var visible int64
	for _, r := range text {
		if !unicode.IsSpace(r) {
			visible++
		}
	}
	return visible / 5
}

// fewestTokens is a count that no tokenizer in use goes under. Spaces and punctuation count for
// nothing, since one token can hold a long run of them. A word takes a token for every 16 letters or
// 4 ideographs, and a quarter is taken off for tokens that span words.
func fewestTokens(text string) int64 {
	const perToken, ideograph, firstIdeograph = 16, 4, 0x2E80
	var tokens int64
	room := 0
	for _, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) {
			room = 0
			continue
		}
		if room <= 0 {
			tokens++
			room = perToken
		}
		if r >= firstIdeograph {
			room -= ideograph
		} else {
			room--
		}
	}
	return tokens * 3 / 4
}
