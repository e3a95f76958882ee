package openai

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/redraft/redraft/internal/model"
)

// members are those of a JSON object.
type members map[string]json.RawMessage

// parseExtraBody returns the members that a user adds to a request, without those that are not theirs to set.
func parseExtraBody(object json.RawMessage) (extra members, err error) {
	if len(object) > 0 {
		err = json.Unmarshal(object, &extra)
	}
	maps.DeleteFunc(extra, func(name string, _ json.RawMessage) bool {
		return strings.EqualFold(name, "model") || strings.EqualFold(name, "messages") // Ollama ignores case.
	})
	return extra, err
}

// editBody adds to the library's request what the library cannot express.
func (e *exchange) editBody(request *http.Request) error {
	if len(e.parameters) == 0 && e.parted == nil && len(e.extra) == 0 {
		return nil
	}
	var all members
	if err := json.NewDecoder(request.Body).Decode(&all); err != nil {
		return err
	}
	_ = json.Unmarshal(e.parameters, &all) // There may be none.
	if e.parted != nil {
		all["messages"], _ = json.Marshal(e.parted) // They hold only strings.
	}
	for name, value := range e.extra {
		if name == "provider" { // The user's routing preferences join require_parameters.
			value = mergeObjects(all[name], value)
		}
		all[name] = value
	}
	body, err := json.Marshal(all)
	reader, size := model.Inline(body, e.attachments)
	request.Body, request.ContentLength = io.NopCloser(reader), size
	request.GetBody = func() (io.ReadCloser, error) {
		again, _ := model.Inline(body, e.attachments)
		return io.NopCloser(again), nil
	}
	return err
}

// mergeObjects returns base with the members of over, or just over unless both are objects.
func mergeObjects(base, over json.RawMessage) json.RawMessage {
	var all members
	if json.Unmarshal(base, &all) != nil || json.Unmarshal(over, &all) != nil {
		return over
	}
	merged, _ := json.Marshal(all) // Each member was just parsed.
	return merged
}
