package schema

// An Outline says in which order a schema writes the members of a value, at any depth. The zero Outline names none.
type Outline struct {
	schemas []node
	order   map[string]int
}

// Outline returns that of the value at the top.
func (s *Schema) Outline() Outline { return Outline{[]node{s.root}, s.order} }

// Properties is [Schema.Properties] for this value.
func (o Outline) Properties() []Property { return propertiesOf(o.schemas, o.order) }

// Member returns the outline of an object's member.
func (o Outline) Member(name string) Outline {
	return o.part(func(n node) node {
		if named := n.Properties[name]; named != nil {
			return named
		}
		other, _ := n.AdditionalProperties.(node)
		return other
	})
}

// Item returns the outline of a list's item, counted from 0.
func (o Outline) Item(i int) Outline {
	return o.part(func(n node) node {
		if i < len(n.PrefixItems) {
			return n.PrefixItems[i]
		} else if each, ok := n.Items.(node); ok { // Drafts before 2020 have Items.
			return each
		}
		return n.Items2020
	})
}

func (o Outline) part(pick func(node) node) Outline {
	part := Outline{order: o.order}
	for _, n := range reachable(o.schemas, alternatives) {
		part.schemas = append(part.schemas, pick(n))
	}
	return part
}
