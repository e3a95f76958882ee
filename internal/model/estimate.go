package model

// BytesPerToken is the guess for text that no provider has counted.
const BytesPerToken = 4

// EstimateTokens guesses the tokens of a text from its size. Only an empty one has none.
func EstimateTokens(bytes int) int64 { return int64(bytes+BytesPerToken-1) / BytesPerToken }

// EstimateInput guesses the input tokens of the request, with its attachments.
func (r Request) EstimateInput() int64 {
	tokens := EstimateTokens(len(r.System) + len(r.Prompt) + len(r.Schema))
	for _, file := range r.Attachments {
		tokens += int64(file.Tokens())
	}
	return tokens
}
