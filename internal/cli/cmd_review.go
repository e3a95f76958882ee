package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/tasks"
)

func (a *app) review() *cobra.Command {
	var task tasks.Spec
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "review --task TEXT FILE",
		Short: "Review a text that already exists",
		Long: `Ask the reviewer about a text that already exists, in this process and with no
record. FILE may be - for stdin. Exit 0 means approved, and 3 rejected.`,
		Example: `  redraft review --task "Add two numbers." add.py
  git diff | redraft review --task "Fix the leak." --criteria "Has a test" -`,
		Args:              arguments("the file to review"),
		ValidArgsFunction: anyFile,
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			text, err := readInput(ctx, func() (string, error) { return readText(args[0]) })
			if err != nil {
				return err
			}
			verdict, err := client.Review(ctx, task, text)
			if err != nil {
				return err
			}
			if err := show(a.out, verdict, asJSON, display.Verdict); err != nil || verdict.Approved {
				return err
			}
			return exit(exitUnsuccessful)
		}),
	}
	cmd.Flags().StringVar(&task.Task, "task", "", "what the text was meant to do, as `TEXT`")
	cmd.Flags().Var(onceFlag(&task.ReviewCriteria), "criteria", "what it must meet, as `TEXT`")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the verdict as JSON")
	cobra.CheckErr(cmd.MarkFlagRequired("task"))
	return cmd
}
