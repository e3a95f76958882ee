package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/server"
)

func (a *app) serve() *cobra.Command {
	var address string
	var noWork bool
	var options server.Options
	var flags workFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the HTTP API and the dashboard, with a worker and a reviewer",
		Long: `Run the HTTP API, the dashboard, a worker and a reviewer in one process.

Every request needs the token in REDRAFT_HTTP_TOKEN. If that is not set, one is
made for this run and printed in a sign-in link.

` + stoppingHelp,
		Example: `  redraft serve
  REDRAFT_HTTP_TOKEN=$token redraft serve --listen 0.0.0.0:8484 \
    --host redraft.internal --no-work`,
		Args: arguments(),
		RunE: a.with(func(ctx context.Context, client *redraft.Client, _ []string) error {
			for _, host := range options.Hosts {
				if strings.ContainsAny(host, "/* ") {
					return fault.Invalidf("--host: %q is not a host's name; write it as redraft.example.com", host)
				}
			}
			if _, err := client.Processes(ctx); err != nil {
				return err // Better now than at the first request.
			}
			if err := client.SendWebhooks(ctx); err != nil {
				return err
			}
			p, err := listen(address)
			if err != nil {
				return err
			}
			options.Token, options.Log = p.token, a.serviceLog()
			if p.generated {
				a.out.Printf("Sign in at %s\n", server.SignInLink(p.Addr(), p.token))
			} else { // A token that lasts must stay out of the logs.
				a.out.Printf("Sign in at %sYOUR_REDRAFT_HTTP_TOKEN\n", server.SignInLink(p.Addr(), ""))
			}
			return a.serveBeside(ctx, p, server.New(client, options), func(ctx context.Context) error {
				if noWork {
					return client.ExpireBatches(ctx)
				}
				return client.Work(ctx)
			})
		}, flags.configure, a.asService),
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8484", "the `ADDR` to listen on; with no host, loopback")
	cmd.Flags().BoolVar(&noWork, "no-work", false, "leave the work to other processes")
	cmd.Flags().BoolVar(&options.AllowChecks, "allow-checks", false, allowChecksHelp)
	cmd.Flags().StringSliceVar(&options.Hosts, "host", nil, "a `NAME` to answer to, besides localhost and IP addresses")
	flags.addFlags(cmd.Flags(), "calls at once to each provider, for the worker and for the reviewer")
	return cmd
}
