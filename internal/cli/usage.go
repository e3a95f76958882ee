package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/redraft/redraft/internal/spec"
)

// suggestFlag adds the flag that an unknown one most likely means.
func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok || unknown.GetSpecifiedShortnames() != "" {
		return err
	}
	var known []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			known = append(known, flag.Name)
		}
	})
	if nearest := spec.Nearest(unknown.GetSpecifiedName(), known); nearest != "" {
		return fmt.Errorf("%w; did you mean --%s?", err, nearest)
	}
	return err
}

// arguments accepts exactly the named arguments, and says which is missing.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s is missing", names[len(args)])
		case len(args) > len(names):
			return fmt.Errorf("unexpected argument %q; text with spaces needs quotes around it", args[len(names)])
		}
		return nil
	}
}

// missingFlag names a required flag that was not given, and says what it is for.
func missingFlag(cmd *cobra.Command) (err error) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, required := flag.Annotations[cobra.BashCompOneRequiredFlag]; required && !flag.Changed {
			_, usage := pflag.UnquoteUsage(flag)
			err = fmt.Errorf("--%s is missing: %s", flag.Name, usage)
		}
	})
	return err
}

// checkHelpTopic makes "help nope" a usage error. Cobra's own command exits 0.
func checkHelpTopic(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil && help != root {
		help.Args = func(_ *cobra.Command, topic []string) error {
			if _, rest, err := root.Find(topic); err != nil || len(rest) > 0 {
				return fmt.Errorf(`there is no command %q; "redraft help" lists them`, strings.Join(topic, " "))
			}
			return nil
		}
	}
}
