// Package cli is the command line: one file a command, over the root package's Client.
//
// Results go to stdout, and progress and logs to stderr.
package cli

import (
	"context"
	"errors"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
)

// The exit codes.
const (
	exitError        = 1
	exitInvalid      = 2
	exitUnsuccessful = 3
	exitNeedsPerson  = 4
	exitInterrupted  = 130
)

const exitCodesHelp = `Exit codes:
  0    done; for a command that waits, every job was approved or completed
  1    it could not work: the store is out of reach, or the id is unknown
  2    bad flags, settings or input; nothing was enqueued
  3    finished, with some job rejected, failed, skipped, cancelled
       or left out by apply
  4    it waits for a person: login, key, credit, budget, approval, trial
  130  interrupted`

// An exit is an outcome that the command has already told the user about.
type exit int

func (exit) Error() string { return "see above" }

// Main runs "redraft", or one of its commands as a program of its own, and returns the exit code.
func Main(program string, args []string) int {
	a := &app{out: display.New(os.Stdout), err: display.New(os.Stderr)}
	root := a.root(program)
	root.SetArgs(args)
	checkHelpTopic(root)

	ctx, stop := interruptible()
	defer stop()
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil && !errors.Is(a.out.Err(), syscall.EPIPE) {
		err = a.out.Err()
	}
	if code, told := errors.AsType[exit](err); told || err == nil {
		return int(code)
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	a.err.Printf("%s %s\n", a.err.Paint(display.Red, program+":"), display.Clean(err.Error()))
	switch {
	case !a.argsAccepted:
		a.err.Printf("See: %s --help\n", cmd.CommandPath())
		return exitInvalid
	case errors.Is(err, redraft.ErrInvalid):
		return exitInvalid
	case errors.Is(err, redraft.ErrNeedsPerson):
		return exitNeedsPerson
	default:
		return exitError
	}
}

// Commands returns the command tree of "redraft", for the tests that compare it with the docs.
func Commands() *cobra.Command { return new(app).root("redraft") }

func (a *app) root(program string) *cobra.Command {
	const aboutGroup = "About this program:"
	root := &cobra.Command{
		Use:   "redraft",
		Short: "A job queue for work that a cheap model drafts and Claude reviews",
		Long: `Redraft has a cheap model draft each task, runs your check on the draft, and has
Claude review it. A rejected draft goes back with the feedback.

Jobs live in one local file, or in Redis when REDRAFT_REDIS_URL is set.`,
		Annotations: map[string]string{epilogue: exitCodesHelp},
		Example: `  redraft demo
  redraft run "Write a Python CPF validator." --criteria "Docstring, edge cases"
  redraft run -f job.yaml --rows products.csv --out generated/`,
	}
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Start with these:", []*cobra.Command{a.demo(), a.init(), a.doctor(), a.run(), a.status()}},
		{"Submit and collect:", []*cobra.Command{a.enqueue(), a.list(), a.results(), a.apply()}},
		{"Steer a batch:", []*cobra.Command{a.resume(), a.retry(), a.approve(), a.reject(), a.cancel(), a.delete()}},
		{"Ask the reviewer directly:", []*cobra.Command{a.review(), a.decide()}},
		{"Run a service:", []*cobra.Command{a.serve(), a.worker(), a.reviewer(), a.mcp()}},
		{aboutGroup, []*cobra.Command{a.version()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			if cmd.Name() == program {
				cmd.CompletionOptions.DisableDefaultCmd = true // It would take the word from the arguments.
				return a.asProgram(cmd)
			}
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.SetHelpCommandGroupID(aboutGroup)
	root.SetCompletionCommandGroupID(aboutGroup)
	addCompletion(a.asProgram(root))
	return root
}

func (a *app) asProgram(cmd *cobra.Command) *cobra.Command {
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetFlagErrorFunc(suggestFlag)
	cmd.SetHelpFunc(printHelp)
	cmd.Version = build()
	cmd.SetVersionTemplate("{{.Version}}\n")
	cmd.Flags().Bool("version", false, "print the version and the build") // Cobra's own would take -v.
	a.logs.addFlags(cmd.PersistentFlags())
	cmd.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(missingFlag(cmd), cmd.ValidateFlagGroups())
		a.argsAccepted = err == nil
		return err
	}
	return cmd
}

func init() {
	cobra.EnableCommandSorting = false // The groups are in order of use.
}
