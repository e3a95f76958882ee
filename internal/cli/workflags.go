package cli

import (
	"time"

	"github.com/spf13/pflag"

	"github.com/redraft/redraft"
)

// workFlags are for the commands that make calls for jobs.
type workFlags struct {
	concurrency int
	grace       time.Duration
}

func (w *workFlags) addFlags(flags *pflag.FlagSet, concurrency string) {
	flags.Var(countFlag(&w.concurrency), "concurrency", concurrency)
	flags.Var(durationFlag(&w.grace), "grace", "how long calls in flight get to finish after a signal to stop (default 30s)")
}

// configure is the [setting] of a command that has these flags.
func (w *workFlags) configure(config *redraft.Config) {
	catchBrokenPipes()
	if config.Grace = w.grace; w.concurrency > 0 {
		config.Worker.Concurrency, config.Reviewer.Concurrency = w.concurrency, w.concurrency
	}
}
