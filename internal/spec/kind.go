package spec

import (
	"encoding/json"

	"github.com/redraft/redraft/tasks"
)

// A Kind says how a field is written, read and checked. Each kind has one Go type.
type Kind int

// The kinds of field, with their Go types.
const (
	Text          Kind = iota // string: free text, kept as written.
	Label                     // string: one line, which may be written as a number.
	FileName                  // string: a relative name that stays in its folder.
	Folder                    // string: an ordinary path in a flag. In a task file, it stays under that file's folder.
	Model                     // string: NAME or PROVIDER:NAME.
	Level                     // string: one word in lower case.
	Bool                      // bool
	OptionalBool              // *bool: true unless it is set.
	Count                     // int: zero means unset.
	Positive                  // int: 1 or more, where it is given.
	OptionalInt               // *int
	OptionalFloat             // *float64
	Budget                    // float64: dollars, where zero means no limit.
	Share                     // float64: written as 5% or 0.05.
	Duration                  // tasks.Duration
	Names                     // []string: an empty list differs from none.
	Paths                     // []string
	Files                     // map[string]string: file name to content.
	Labels                    // tasks.Labels: a flag adds to those of a file.
	Schema                    // json.RawMessage: a JSON Schema.
)

// A Value is a field's kind and its place in T. The functions below make one, and each accepts only
// an accessor of its kind's Go type.
type Value[T any] struct {
	Kind Kind
	// In returns a pointer to the field.
	In func(*T) any
}

func value[T, V any](kind Kind, in func(*T) *V) Value[T] {
	return Value[T]{kind, func(v *T) any { return in(v) }}
}

func text[T any](in func(*T) *string) Value[T]             { return value(Text, in) }
func label[T any](in func(*T) *string) Value[T]            { return value(Label, in) }
func fileName[T any](in func(*T) *string) Value[T]         { return value(FileName, in) }
func folder[T any](in func(*T) *string) Value[T]           { return value(Folder, in) }
func model[T any](in func(*T) *string) Value[T]            { return value(Model, in) }
func level[T any](in func(*T) *string) Value[T]            { return value(Level, in) }
func boolean[T any](in func(*T) *bool) Value[T]            { return value(Bool, in) }
func optionalBool[T any](in func(*T) **bool) Value[T]      { return value(OptionalBool, in) }
func count[T any](in func(*T) *int) Value[T]               { return value(Count, in) }
func positive[T any](in func(*T) *int) Value[T]            { return value(Positive, in) }
func share[T any](in func(*T) *float64) Value[T]           { return value(Share, in) }
func optionalInt[T any](in func(*T) **int) Value[T]        { return value(OptionalInt, in) }
func optionalFloat[T any](in func(*T) **float64) Value[T]  { return value(OptionalFloat, in) }
func budget[T any](in func(*T) *float64) Value[T]          { return value(Budget, in) }
func duration[T any](in func(*T) *tasks.Duration) Value[T] { return value(Duration, in) }
func names[T any](in func(*T) *[]string) Value[T]          { return value(Names, in) }
func paths[T any](in func(*T) *[]string) Value[T]          { return value(Paths, in) }
func files[T any](in func(*T) *map[string]string) Value[T] { return value(Files, in) }
func labels[T any](in func(*T) *tasks.Labels) Value[T]     { return value(Labels, in) }

func jsonSchema[T any](in func(*T) *json.RawMessage) Value[T] { return value(Schema, in) }
