package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addCompletion adds the command "completion", and tells the shell what each flag takes.
func addCompletion(root *cobra.Command) {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	for _, cmd := range append(root.Commands(), root) {
		complete := func(flag *pflag.Flag) {
			if values := valuesOf(flag); values != nil {
				cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag.Name, values))
			}
		}
		cmd.Flags().VisitAll(complete)
		cmd.PersistentFlags().VisitAll(complete)
	}

	root.InitDefaultCompletionCmd()
	completion, _, err := root.Find([]string{"completion"})
	cobra.CheckErr(err)
	// Cobra would print help and exit 0, which "source <(redraft completion bsh)" would then run.
	completion.Args = func(*cobra.Command, []string) error { return errNoShell }
	completion.Run = func(*cobra.Command, []string) {}
}

var errNoShell = errors.New("name a shell: bash, zsh, fish or powershell")

var anyFile = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)

func valuesOf(flag *pflag.Flag) cobra.CompletionFunc {
	if choice, ok := flag.Value.(choice); ok {
		return cobra.FixedCompletions(choice.among, cobra.ShellCompDirectiveNoFileComp)
	}
	switch placeholder, _ := pflag.UnquoteUsage(flag); placeholder {
	case "FILE":
		return anyFile
	case "DIR":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	}
	return nil
}
