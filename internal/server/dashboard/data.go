package dashboard

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redraft/redraft/internal/schema"
)

// mostDataDepth is the deepest nesting that is shown as fields. Deeper data leaves no room for its values.
const mostDataDepth = 12

// A value is typed data, or a part of it.
type value struct {
	// Name is a member's.
	Name string
	// Kind is object, list, string, or literal for a number, true, false or null.
	Kind string
	// Text is a string, or a literal exactly as the draft writes it.
	Text  string
	Parts []*value
}

// readData returns a draft's data with its members in the schema's order, and then those that the schema does not name.
// It returns nil for a draft that cannot be shown whole that way.
func readData(outputSchema json.RawMessage, draft string) *value {
	if len(outputSchema) == 0 || len(draft) > mostTextBytes || !json.Valid([]byte(draft)) {
		return nil
	}
	compiled, err := schema.Compile(outputSchema)
	if err != nil {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(draft))
	decoder.UseNumber()
	return readValue(decoder, compiled.Outline(), 0)
}

// readValue reads valid JSON, so the decoder gives no error.
func readValue(decoder *json.Decoder, outline schema.Outline, depth int) *value {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case string:
		return &value{Kind: "string", Text: token}
	case nil:
		return &value{Kind: "literal", Text: "null"}
	case json.Number, bool:
		return &value{Kind: "literal", Text: fmt.Sprint(token)}
	}
	if depth == mostDataDepth {
		return nil
	}
	v, names := &value{Kind: "list"}, map[string]bool{}
	if token == json.Delim('{') {
		v.Kind = "object"
	}
	for decoder.More() {
		name, inner := "", outline.Item(len(v.Parts))
		if v.Kind == "object" {
			key, _ := decoder.Token()
			if name = fmt.Sprint(key); names[name] {
				return nil
			}
			names[name], inner = true, outline.Member(name)
		}
		part := readValue(decoder, inner, depth+1)
		if part == nil {
			return nil
		}
		part.Name, v.Parts = name, append(v.Parts, part)
	}
	_, _ = decoder.Token() // The closing bracket.
	if v.Kind == "object" && len(v.Parts) > 1 {
		sortMembers(v.Parts, outline.Properties())
	}
	return v
}

func sortMembers(members []*value, properties []string) {
	rank := map[string]int{} // Below zero, which is the rank of a name that the schema lacks.
	for i, property := range properties {
		rank[property] = i - len(properties)
	}
	slices.SortStableFunc(members, func(a, b *value) int { return cmp.Compare(rank[a.Name], rank[b.Name]) })
}

// String is equal for equal values, and quotes strings.
func (v *value) String() string {
	parts := make([]string, len(v.Parts))
	for i, part := range v.Parts {
		parts[i] = strconv.Quote(part.Name) + ":" + part.String()
	}
	switch v.Kind {
	case "object":
		return "{" + strings.Join(parts, ",") + "}"
	case "list":
		return "[" + strings.Join(parts, ",") + "]"
	case "string":
		return strconv.Quote(v.Text)
	}
	return v.Text
}
