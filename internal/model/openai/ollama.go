package openai

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
)

// ollamaLacksVision reports whether Ollama lists the model's capabilities without vision. It is asked first
// because some versions drop an image silently. A server that gives no list is left to refuse the call itself.
func (m *Model) ollamaLacksVision(ctx context.Context) bool {
	if m.hasVision.Load() {
		return false
	}
	query, _ := json.Marshal(map[string]string{"model": m.config.Model}) // Strings always marshal.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.config.URL.JoinPath("../api/show").String(), bytes.NewReader(query))
	if err != nil {
		return false
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := (&exchange{config: &m.config}).Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	var shown struct {
		Capabilities []string `json:"capabilities"`
	}
	if json.NewDecoder(response.Body).Decode(&shown) != nil || len(shown.Capabilities) == 0 {
		return false
	}
	m.hasVision.Store(slices.Contains(shown.Capabilities, "vision"))
	return !m.hasVision.Load()
}
