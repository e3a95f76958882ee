package schema

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

// A Property is a member that a schema names for the object at its top.
type Property struct {
	Name string
	// Type is string, number, integer, boolean, array or object, or empty if the schema does not settle on
	// one. The value may be null or absent all the same.
	Type string
}

// Properties lists the top-level properties in the order in which they are written, then those that $ref,
// allOf, anyOf and oneOf bring in. It is empty if the schema names none.
func (s *Schema) Properties() []Property { return slices.Clone(s.properties) }

func propertiesOf(schemas []node, order map[string]int) (properties []Property) {
	index := map[string]int{}
	for _, n := range reachable(schemas, alternatives) {
		rank := func(name string) int { return order[pointerOf(n.Properties[name])] }
		names := slices.Sorted(maps.Keys(n.Properties))
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
		for _, name := range names {
			if i, listed := index[name]; listed {
				properties[i].Type = cmp.Or(properties[i].Type, typeOf(n.Properties[name]))
			} else {
				index[name] = len(properties)
				properties = append(properties, Property{name, typeOf(n.Properties[name])})
			}
		}
	}
	return properties
}

// typeOf returns the one type apart from null that a schema names or lists values of, or nothing.
func typeOf(schema node) string {
	var types []string
	for _, n := range reachable([]node{schema}, alternatives) {
		switch {
		case n.Types != nil:
			types = append(types, n.Types.ToStrings()...)
		case n.Const != nil:
			types = append(types, typeOfValue(*n.Const))
		case n.Enum != nil:
			for _, value := range n.Enum.Values {
				types = append(types, typeOfValue(value))
			}
		}
	}
	slices.Sort(types)
	types = slices.DeleteFunc(slices.Compact(types), func(name string) bool { return name == "null" })
	if len(types) == 1 || slices.Equal(types, []string{"integer", "number"}) {
		return types[len(types)-1]
	}
	return ""
}

func typeOfValue(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}
