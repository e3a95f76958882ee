package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/server"
	"github.com/redraft/redraft/tasks"
)

const stoppingHelp = `On SIGINT or SIGTERM it starts nothing new, gives calls in flight the grace time to
finish and be stored, and exits 0. A second signal exits at once.`

func (a *app) worker() *cobra.Command {
	return a.serving(&cobra.Command{
		Use:   "worker",
		Short: "Draft, check and screen jobs until stopped",
		Long: `Draft, check and screen the jobs of every batch until stopped. Start as many as you
like: on one host in local mode, and on any with Redis.

` + stoppingHelp,
		Example: `  export REDRAFT_REDIS_URL=redis://localhost:6379
  redraft worker --concurrency 32`,
	}, "calls at once to each provider (default 16, or 4 for claude)", tasks.StageGenerate, tasks.StageCheck)
}

func (a *app) reviewer() *cobra.Command {
	return a.serving(&cobra.Command{
		Use:   "reviewer",
		Short: "Review drafts until stopped",
		Long: `Review the drafts of every batch until stopped, with REVIEWER_MODEL. The default,
claude:sonnet, runs the Claude Code CLI with this host's login.

` + stoppingHelp,
		Example: `  export REDRAFT_REDIS_URL=redis://localhost:6379
  redraft reviewer --concurrency 2`,
	}, "reviews at once (default 4)", tasks.StageReview)
}

func (a *app) serving(cmd *cobra.Command, concurrencyHelp string, stages ...tasks.Stage) *cobra.Command {
	var flags workFlags
	flags.addFlags(cmd.Flags(), concurrencyHelp)
	address := cmd.Flags().String("listen", "", "offer /healthz and /metrics on this `ADDR`; with no host, loopback")
	cmd.Args = arguments()
	cmd.RunE = a.with(func(ctx context.Context, client *redraft.Client, _ []string) error {
		work := func(ctx context.Context) error { return client.Work(ctx, stages...) }
		if *address == "" {
			return work(ctx)
		}
		p, err := listen(*address)
		if err != nil {
			return err
		}
		if p.generated {
			a.out.Printf("REDRAFT_HTTP_TOKEN is not set, so the token for http://%s/metrics is %s\n", p.Addr(), p.token)
		}
		return a.serveBeside(ctx, p, server.Monitor(client, server.Options{Token: p.token, Log: a.serviceLog()}), work)
	}, flags.configure, a.asService)
	return cmd
}
