package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
)

func (a *app) decide() *cobra.Command {
	var background string
	cmd := &cobra.Command{
		Use:   "decide QUESTION",
		Short: "Ask the reviewer's model a question",
		Long:  "Ask the reviewer's model a question directly, in this process and with no record.",
		Example: `  redraft decide "Redis or an in-process cache?" \
    --context "Three replicas, 10k reads a minute"`,
		Args: arguments("the question"),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, args []string) error {
			answer, err := client.Decide(ctx, args[0], background)
			if err != nil {
				return err
			}
			return a.out.Text(answer)
		}),
	}
	cmd.Flags().StringVar(&background, "context", "", "what the model should know, as `TEXT`")
	return cmd
}
