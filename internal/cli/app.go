package cli

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
)

// An app is what all commands share: where to write, and how to get a client.
type app struct {
	out, err *display.Screen
	logs     logOptions
	// argsAccepted is set once the flags and arguments have been accepted.
	argsAccepted bool
}

// A setting changes the configuration that a command got from the environment.
type setting func(*redraft.Config)

// An action is the body of a command that needs a client.
type action func(ctx context.Context, client *redraft.Client, args []string) error

// with makes a command's RunE. The store is opened when the action first needs it, so bad input is
// reported first, and some commands need no store at all.
func (a *app) with(act action, settings ...setting) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		config, err := redraft.ConfigFromEnv()
		if err != nil {
			return err
		}
		config.Lazy, config.Logger = true, a.logs.forPerson(a.err)
		for _, change := range settings {
			change(&config)
		}
		client, err := redraft.Open(cmd.Context(), config)
		if err != nil {
			return err
		}
		defer client.Close()
		return act(cmd.Context(), client, args)
	}
}

// asService is the setting of a command that serves until it is stopped.
func (a *app) asService(config *redraft.Config) { config.Logger = a.serviceLog() }

func (a *app) serviceLog() *slog.Logger { return a.logs.forService(a.err) }
