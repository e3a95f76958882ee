package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/server/mcp"
)

func (a *app) mcp() *cobra.Command {
	options := mcp.Options{Version: version()}
	var flags workFlags
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Run an MCP server on stdio",
		Long: `Run an MCP server on stdio, with the tools run, enqueue, status, results and cancel,
so that Claude Code can hand bulk work to a cheap model. In local mode it works on
its own batches.`,
		Example: "  claude mcp add redraft -- redraft mcp",
		Args:    arguments(),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, _ []string) error {
			options.Log = a.serviceLog()
			return mcp.Serve(ctx, client, options)
		}, flags.apply, a.asService),
	}
	cmd.Flags().BoolVar(&options.AllowChecks, "allow-checks", false, allowChecksHelp)
	flags.addFlags(cmd.Flags(), "calls at once to each provider, for the worker and for the reviewer, in local mode")
	return cmd
}
