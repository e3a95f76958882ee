package cli

import (
	"cmp"
	"context"
	"os"
	"time"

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
		}, flags.configure, a.asService, shortenGraceUnderClaudeCode),
	}
	cmd.Flags().BoolVar(&options.AllowChecks, "allow-checks", false, allowChecksHelp)
	flags.addFlags(cmd.Flags(), "calls at once to each provider, for the worker and for the reviewer, in local mode")
	return cmd
}

// shortenGraceUnderClaudeCode shortens the default grace time for a server that Claude Code started, which kills it
// 0.5 s after the first signal. The leases are then given up in time, and need not lapse.
func shortenGraceUnderClaudeCode(config *redraft.Config) {
	if os.Getenv("CLAUDECODE") != "" {
		config.Grace = cmp.Or(config.Grace, 50*time.Millisecond)
	}
}
