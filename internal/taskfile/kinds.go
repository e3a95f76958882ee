package taskfile

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

// readField reads v into one field of a task or batch. It replaces the field and never writes through
// it, so tasks can share the pointers, slices and maps of their defaults.
func readField[T any](field *spec.Field[T], into *T, v *value) (err error) {
	switch to := field.Value.In(into).(type) {
	case *string:
		*to, err = v.asString(field.Value.Kind)
	case *bool:
		*to, err = v.asBool()
	case **bool:
		*to, err = pointer(v.asBool())
	case *int:
		if *to, err = v.asInt(); err == nil && *to < 1 && field.Value.Kind == spec.Positive {
			err = fmt.Errorf("is %d; give 1 or more, or leave it out", *to)
		}
	case **int:
		*to, err = pointer(v.asInt())
	case **float64:
		*to, err = pointer(v.asFloat())
	case *float64:
		if field.Value.Kind == spec.Share {
			*to, err = spec.ParseShare(v.text)
		} else {
			*to, err = v.asBudget()
		}
	case *tasks.Duration:
		*to, err = v.asDuration()
	case *[]string:
		if field.Value.Kind == spec.Paths {
			*to, err = v.asPaths()
		} else {
			*to, err = v.asNames()
		}
	case *json.RawMessage:
		if !v.namesFile() { // The loader reads a file, once it knows the folder.
			*to, err = v.asSchema()
		}
	case *map[string]string:
		*to, err = v.asFiles()
	case *tasks.Labels:
		*to, err = v.asLabels()
	default:
		panic(fmt.Sprintf("taskfile: no reader for %s, a %T", field.Name, to))
	}
	return err
}

func (v *value) asString(kind spec.Kind) (string, error) {
	switch kind {
	case spec.Text:
		return v.asText()
	case spec.Label:
		return v.asName()
	case spec.Level:
		return v.asLevel()
	case spec.Folder:
		dir, err := v.asName()
		if err == nil && !filepath.IsLocal(dir) {
			err = spec.ErrFolderOutside
		}
		return dir, err
	default:
		return v.asWord()
	}
}

func pointer[T any](v T, err error) (*T, error) { return &v, err }
