package schema

import (
	"cmp"
	"maps"
	"slices"
)

// An Outline says in which order a schema writes the members of a value, at any depth. The zero Outline names none.
type Outline struct {
	schemas []node
	order   map[string]int
}

// Outline returns the outline of the whole value.
func (s *Schema) Outline() Outline { return Outline{[]node{s.root}, s.order} }

// Properties names the value's properties in the order in which they are written, then those that $ref, allOf,
// anyOf and oneOf bring in. It is empty if the schema names none.
func (o Outline) Properties() (all []string) {
	listed := map[string]bool{}
	for _, n := range reachable(o.schemas, alternatives) {
		rank := func(name string) int { return o.order[pointerOf(n.Properties[name])] }
		names := slices.Sorted(maps.Keys(n.Properties))
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
		for _, name := range names {
			if !listed[name] {
				listed[name], all = true, append(all, name)
			}
		}
	}
	return all
}

// Member returns the outline of an object's member.
func (o Outline) Member(name string) Outline {
	return o.child(func(n node) node {
		if named := n.Properties[name]; named != nil {
			return named
		}
		other, _ := n.AdditionalProperties.(node)
		return other
	})
}

// Item returns the outline of a list's item, counted from 0.
func (o Outline) Item(i int) Outline {
	return o.child(func(n node) node {
		if i < len(n.PrefixItems) {
			return n.PrefixItems[i]
		} else if each, ok := n.Items.(node); ok { // Drafts before 2020 have Items.
			return each
		}
		return n.Items2020
	})
}

func (o Outline) child(pick func(node) node) Outline {
	child := Outline{order: o.order}
	for _, n := range reachable(o.schemas, alternatives) {
		child.schemas = append(child.schemas, pick(n))
	}
	return child
}
