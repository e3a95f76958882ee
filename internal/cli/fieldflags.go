package cli

import (
	"encoding/json"
	"path/filepath"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

// addFieldFlags adds the flag of each field that has one. The flags write into v.
func addFieldFlags[T any](flags *pflag.FlagSet, table spec.Table[T], v *T) {
	for _, field := range table {
		if field.Flag.Name != "" {
			addFieldFlag(flags, field.Flag, field.Value.Kind, field.Value.In(v))
		}
	}
}

func addFieldFlag(flags *pflag.FlagSet, flag spec.Flag, kind spec.Kind, pointer any) {
	switch value := pointer.(type) {
	case *string:
		switch {
		case kind == spec.Folder:
			flags.Var(folderFlag(value), flag.Name, flag.Usage)
		case flag.Once:
			flags.Var(onceFlag(value), flag.Name, flag.Usage)
		default:
			flags.StringVar(value, flag.Name, "", flag.Usage)
		}
	case *bool:
		flags.BoolVar(value, flag.Name, false, flag.Usage)
	case **bool:
		flags.VarPF(offFlag(value), flag.Name, "", flag.Usage).NoOptDefVal = "true"
	case *int:
		flags.Var(countFlag(value), flag.Name, flag.Usage)
	case **int:
		flags.Var(optionalFlag(value), flag.Name, flag.Usage)
	case *float64:
		if kind == spec.Share {
			flags.Var(checkedFlag[float64]{value, "RATE", spec.ParseShare}, flag.Name, flag.Usage)
		} else {
			flags.Var(dollarsFlag(value), flag.Name, flag.Usage)
		}
	case *[]string:
		flags.StringArrayVar(value, flag.Name, nil, flag.Usage)
	case *tasks.Labels:
		flags.Func(flag.Name, flag.Usage, addLabelTo(value))
	case *json.RawMessage:
		flags.Var(schemaFlag(value), flag.Name, flag.Usage)
	default:
		panic("cli: no flag type for the kind of --" + flag.Name)
	}
}

// addLabelTo reads each use of a flag that takes KEY=VALUE.
func addLabelTo(labels *tasks.Labels) func(string) error {
	*labels = tasks.Labels{}
	return func(pair string) error { return spec.AddLabel(*labels, pair) }
}

// folderFlag makes its path absolute, so that it is never taken as relative to a task file.
func folderFlag(value *string) pflag.Value {
	return checkedFlag[string]{value, "DIR", func(text string) (string, error) {
		if err := pathFlag(value).Set(text); err != nil {
			return "", err
		}
		return filepath.Abs(text)
	}}
}

// schemaFlag reads its file at once, so that the path is never taken as relative to a task file.
func schemaFlag(value *json.RawMessage) pflag.Value {
	path := new(string)
	return checkedFlag[string]{path, "FILE", func(text string) (_ string, err error) {
		if err = pathFlag(path).Set(text); err == nil {
			*value, err = taskfile.ReadSchema(text)
		}
		return text, err
	}}
}

// offFlag turns off what is on by default. Given as false, it leaves value unset.
func offFlag(value **bool) pflag.Value {
	return checkedFlag[*bool]{value, "bool", func(text string) (setting *bool, err error) {
		off, err := strconv.ParseBool(text)
		if off {
			setting = new(false)
		}
		return setting, err
	}}
}
