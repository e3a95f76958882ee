package settings

import (
	"encoding/json"

	"github.com/redraft/redraft/internal/model/provider"
)

// headers reads REDRAFT_HEADERS. A gateway may take the address to forward to from a header, so headers
// from .env never travel with a key from the environment, nor to an endpoint from there.
func (r *reader) headers() map[string]string {
	const name, want = "REDRAFT_HEADERS", `a JSON object of header names and text on one line, such as {"X-Team": "search"}`
	for _, other := range []string{"REDRAFT_API_KEY", "REDRAFT_BASE_URL"} {
		if r.values[name].from == fromFile && r.values[other].from == fromEnvironment {
			delete(r.values, name)
			r.note("ignoring %s in .env, because %s is from the environment; set both in the same place", name, other)
		}
	}
	return parse(r, name, want, func(text string) (headers map[string]string, ok bool) {
		err := json.Unmarshal([]byte(text), &headers)
		return headers, err == nil && provider.ValidHeaders(headers)
	})
}

// extraBody reads a role's extra request fields. From .env, they may not hold the fields with which a
// gateway such as LiteLLM is told where to forward a request and its key.
func (r *reader) extraBody(name string) string {
	return parse(r, name, provider.ExtraBodyRule, func(text string) (string, bool) {
		fields, ok := provider.ParseExtraBody(text)
		switch {
		case !ok || r.values[name].from != fromFile:
		case fields["api_base"] != nil || fields["base_url"] != nil:
			delete(r.values, name)
			r.note("ignoring %s in .env, because it names an address; to use it, set it in the environment", name)
			return "", true
		default:
			r.note("using %s from .env", name)
		}
		return text, ok
	})
}
