package dashboard

import (
	"cmp"
	"slices"
	"strconv"

	changes "github.com/redraft/redraft/internal/change"
)

// compareData gives each field that differs a section.
func compareData(before, after *value) *diff {
	d := &diff{}
	d.addValue(nil, before, after)
	return d
}

// addValue compares two values, of which one may be nil.
func (d *diff) addValue(at []string, before, after *value) {
	either := cmp.Or(after, before)
	sameKind := before == nil || after == nil || before.Kind == after.Kind
	switch {
	case len(before.parts())+len(after.parts()) == 0:
		quoted := !sameKind || before.isEmpty() || after.isEmpty()
		d.add(section{Field: at}, before.shown(quoted), after.shown(quoted))
	case !sameKind:
		d.addValue(at, before, nil)
		d.addValue(at, nil, after)
	case either.Kind == "object":
		d.addMembers(at, before.parts(), after.parts())
	default:
		d.addItems(at, before.parts(), after.parts())
	}
}

func (d *diff) addMembers(at []string, before, after []*value) {
	old := map[string]*value{}
	for _, member := range before {
		old[member.Name] = member
	}
	for _, member := range after {
		d.addValue(append(slices.Clip(at), member.Name), old[member.Name], member)
		delete(old, member.Name)
	}
	for _, member := range before {
		if old[member.Name] != nil {
			d.addValue(append(slices.Clip(at), member.Name), member, nil)
		}
	}
}

// addItems lines up equal items first, so that one more at the top does not change all below it.
func (d *diff) addItems(at []string, before, after []*value) {
	texts := func(items []*value) (all []string) {
		for _, item := range items {
			all = append(all, item.String())
		}
		return all
	}
	for _, edit := range changes.Differences(texts(before), texts(after)) {
		for i, j := edit.Start, edit.ReplStart; i < edit.End || j < edit.ReplEnd; i, j = i+1, j+1 {
			var old, now *value
			place := i
			if i < edit.End {
				old = before[i]
			}
			if j < edit.ReplEnd {
				now, place = after[j], j
			}
			d.addValue(append(slices.Clip(at), strconv.Itoa(place+1)), old, now)
		}
	}
}

func (v *value) parts() []*value {
	if v == nil {
		return nil
	}
	return v.Parts
}

func (v *value) isEmpty() bool { return v != nil && v.Text == "" }

// shown is the text of a value that has no parts. Quotes tell "1" from 1, and show an empty string.
func (v *value) shown(quoted bool) *string {
	switch {
	case v == nil:
		return nil
	case v.Kind == "string" && !quoted:
		return &v.Text
	}
	return new(v.String())
}
