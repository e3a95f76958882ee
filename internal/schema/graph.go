package schema

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A node is one compiled schema among those of a document.
type node = *jsonschema.Schema

// reachable lists the nodes given and all that next leads to, depth first and each once.
func reachable(from []node, next func(node) []node) (all []node) {
	seen := map[node]bool{nil: true}
	var visit func([]node)
	visit = func(nodes []node) {
		for _, n := range nodes {
			if !seen[n] {
				seen[n], all = true, append(all, n)
				visit(next(n))
			}
		}
	}
	visit(from)
	return all
}

// required lists the schemas that a value must fit as well as n. Like the lists below, it may hold nil.
func required(n node) []node { return append([]node{n.Ref}, n.AllOf...) }

// alternatives adds to [required] the schemas of which a value must fit one.
func alternatives(n node) []node { return slices.Concat(required(n), n.AnyOf, n.OneOf) }

// inPlace lists the schemas that n applies to the value itself, and not to a part of it.
func inPlace(n node) []node {
	nodes := append(alternatives(n), n.Not, n.If, n.Then, n.Else, n.RecursiveRef)
	if n.DynamicRef != nil {
		nodes = append(nodes, n.DynamicRef.Ref)
	}
	return nodes
}

// children lists all the schemas that n applies.
func children(n node) []node {
	nodes := append(inPlace(n), n.PropertyNames, n.UnevaluatedProperties, n.Contains, n.Items2020, n.UnevaluatedItems)
	nodes = slices.Concat(nodes, n.PrefixItems, slices.Collect(maps.Values(n.Properties)),
		slices.Collect(maps.Values(n.PatternProperties)), slices.Collect(maps.Values(n.DependentSchemas)))
	for _, value := range slices.AppendSeq([]any{n.AdditionalProperties, n.Items, n.AdditionalItems}, maps.Values(n.Dependencies)) {
		switch value := value.(type) {
		case node:
			nodes = append(nodes, value)
		case []node:
			nodes = append(nodes, value...)
		}
	}
	return nodes
}

// findCycle returns a schema that applies itself to the same value again, or nil.
func findCycle(all []node) node {
	open, done := map[node]bool{}, map[node]bool{nil: true}
	var visit func([]node) node
	visit = func(nodes []node) node {
		for _, n := range nodes {
			if done[n] {
				continue
			} else if open[n] {
				return n
			}
			open[n] = true
			if cycle := visit(inPlace(n)); cycle != nil {
				return cycle
			}
			done[n] = true
		}
		return nil
	}
	return visit(all)
}

// pointerOf returns the JSON Pointer to a schema within its document.
func pointerOf(n node) string {
	_, fragment, _ := strings.Cut(n.Location, "#")
	pointer, _ := url.PathUnescape(fragment) // The compiler escaped it.
	return pointer
}

var escapeToken = strings.NewReplacer("~", "~0", "/", "~1").Replace
