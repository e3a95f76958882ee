package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// escalationTime is how soon after SIGINT a SIGTERM is part of the same request to stop. Claude Code
// sends its MCP servers both, 0.1 s apart, and exiting on the second would leave their leases to lapse.
const escalationTime = 500 * time.Millisecond

// interruptible returns a context that the first signal to stop ends. A second SIGINT or SIGTERM
// exits at once, except within escalationTime.
func interruptible() (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // As it is under nohup.
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		var first os.Signal
		var firstAt time.Time
		for received := range signals {
			cancel()
			// A hang-up may come twice or beside SIGTERM, and nobody is then waiting for a quick exit.
			if received == syscall.SIGHUP {
				continue
			}
			if first == nil {
				first, firstAt = received, time.Now()
			} else if first != os.Interrupt || received != syscall.SIGTERM || time.Since(firstAt) > escalationTime {
				os.Exit(exitInterrupted)
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		cancel()
	}
}

// catchBrokenPipes turns a write to a closed stdout or stderr into an error. SIGPIPE would otherwise kill the process,
// and lose the calls in flight. It is caught and not ignored, because checks would inherit an ignored signal.
func catchBrokenPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
