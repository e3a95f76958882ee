package claude

import (
	"encoding/json"

	"github.com/redraft/redraft/internal/model"
)

// userLine wraps the prompt for stdin. With Cache, the shared part is a marked block of its own. Attachments
// come last, so they are never part of what is cached.
func userLine(request model.Request) []byte {
	if !request.Cache && len(request.Attachments) == 0 {
		return encodeLine(firstLine + request.Prompt)
	}
	blocks := []block{{Type: "text", Text: firstLine + request.Prompt}}
	if request.Cache {
		shared, own := request.Split()
		blocks = []block{{Type: "text", Text: firstLine + shared, CacheControl: cacheControl{Type: "ephemeral"}}}
		if own != "" {
			blocks = append(blocks, block{Type: "text", Text: own})
		}
	}
	for _, attachment := range request.Attachments {
		attached := block{Type: "image", Source: source{"base64", attachment.MediaType, model.Placeholder}}
		if attachment.IsPDF() {
			attached.Type = "document"
		}
		blocks = append(blocks, attached)
	}
	return encodeLine(blocks)
}

type block struct {
	Type         string       `json:"type"`
	Text         string       `json:"text,omitempty"`
	Source       source       `json:"source,omitzero"`
	CacheControl cacheControl `json:"cache_control,omitzero"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      string `json:"data"`
}

type cacheControl struct {
	Type string `json:"type"`
}

type userMessage[Content any] struct {
	Role    string  `json:"role"`
	Content Content `json:"content"`
}

// encodeLine sets client_composed, without which an @/path anywhere in the prompt would read that file
// into the request.
func encodeLine[Content string | []block](content Content) []byte {
	line, _ := json.Marshal(struct { // Strings and booleans always marshal.
		Type           string               `json:"type"`
		Message        userMessage[Content] `json:"message"`
		ClientComposed bool                 `json:"client_composed"`
	}{"user", userMessage[Content]{"user", content}, true})
	return append(line, '\n')
}
