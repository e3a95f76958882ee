package spec

import (
	"reflect"
	"slices"

	"github.com/redraft/redraft/tasks"
)

// A Field describes one field of T, which is a task or a batch. The file readers, validation, rows,
// flags, HTTP, MCP and the dashboard all work from this description.
type Field[T any] struct {
	// Name is the key in files and requests.
	Name string
	// Value gives the field's kind and its place in T.
	Value Value[T]
	// Help describes the field in MCP's schema, where a model reads it.
	Help string
	// Flag is zero for a field that the command line does not offer.
	Flag Flag
	// With a zero Form, a field that remote callers may set comes last among the options, with its name and Help.
	Form Form

	// Remote says who may set the field over HTTP, MCP and the dashboard.
	Remote Access
	// Instead tells a caller who was refused the field what to do.
	Instead string
	// Templated lets rows fill in {{column}}.
	Templated bool
	// StepsOnly refuses the field outside a pipeline.
	StepsOnly bool
	// OnlyWith names a field without which this one has no effect. MCP offers both or neither.
	OnlyWith string
	// Shapes says which part of a job's work depends on the field.
	Shapes Effect
	// Feature is empty for a field that every release knows. Otherwise a batch that sets the field
	// needs store format 2, and a process that has this feature.
	Feature string

	// validate returns what is wrong with the value, or "". It is optional, and adds to the kind's rules.
	validate func(*T) (problem string)
}

// Access says which remote callers may set a field. They have no account on this host, so the zero
// value refuses them all.
type Access int

// The levels of remote access.
const (
	Refused    Access = iota
	WithChecks        // Only if the server was started with --allow-checks.
	Always
)

// Allows reports whether a caller may set the field on a server that does or does not allow checks.
func (a Access) Allows(allowChecks bool) bool { return a == Always || a == WithChecks && allowChecks }

// An Effect is what a field changes about a job, and so how much of an earlier result still holds
// when the field differs. The zero value assumes that none of it does.
type Effect int

// The effects of a field.
const (
	Draft   Effect = iota // What the worker is asked.
	Judging               // How a draft is judged.
	Neither
)

// A Flag sets a field on the command line. The flag of an [OptionalBool] turns the field off, so its
// name starts with "no-".
type Flag struct {
	// Usage is the line in --help. A word in backquotes names the value.
	Name, Usage string
	// Once refuses a second use, for text that people repeat in the hope that it adds up.
	Once bool
}

// A Form places a field in the dashboard's form. The box of an [OptionalBool] turns the field off.
type Form struct {
	Section Section
	// Order sorts the fields of a section.
	Order int
	// Hint stands after the label. What it has in backquotes is shown as code.
	Label, Hint, Placeholder string
	// Lines is the height of a [Text] field.
	Lines int
	// Code marks a [Text] field that is not prose. It is trimmed, and not checked for spelling.
	Code bool
}

// A Section is a part of the dashboard's form.
type Section int

// The sections of the form.
const (
	ShortOptions Section = iota // Under "More options", two to a line.
	LongOptions                 // Under those, at full width.
	TableOptions                // In view once there is a table, and among the short options until then.
	MainSection
	NotInForm
)

// IsSet reports whether v gives the field a value. An empty list is a value only for [Names].
func (f *Field[T]) IsSet(v *T) bool {
	value := f.reflect(v)
	if kind := f.Value.Kind; kind == Paths || kind == Files || kind == Labels || kind == Schema {
		return value.Len() > 0
	}
	return !value.IsZero()
}

func (f *Field[T]) reflect(v *T) reflect.Value { return reflect.ValueOf(f.Value.In(v)).Elem() }

// A Table lists the fields of T.
type Table[T any] []*Field[T]

// Find returns the field with this name, or nil.
func (t Table[T]) Find(name string) *Field[T] {
	if i := slices.IndexFunc(t, func(f *Field[T]) bool { return f.Name == name }); i >= 0 {
		return t[i]
	}
	return nil
}

// Names lists the names of the fields, sorted.
func (t Table[T]) Names() []string {
	names := make([]string, len(t))
	for i, f := range t {
		names[i] = f.Name
	}
	slices.Sort(names)
	return names
}

// Override copies into v every field that is set in with. Labels are added to those that v has.
func (t Table[T]) Override(v, with *T) {
	for _, f := range t {
		switch labels, merges := f.Value.In(v).(*tasks.Labels); {
		case !f.IsSet(with):
		case merges:
			*labels = MergeLabels(*labels, *f.Value.In(with).(*tasks.Labels))
		default:
			f.reflect(v).Set(f.reflect(with))
		}
	}
}

func (t Table[T]) features(v *T) []string {
	var names []string
	for _, f := range t {
		if f.Feature != "" && f.IsSet(v) {
			names = append(names, f.Feature)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (t Table[T]) allFeatures() (names []string) {
	for _, f := range t {
		if f.Feature != "" {
			names = append(names, f.Feature)
		}
	}
	return names
}
