package cli

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"github.com/spf13/pflag"

	"github.com/redraft/redraft/internal/cli/display"
)

type logOptions struct{ format, level string }

func (o *logOptions) addFlags(flags *pflag.FlagSet) {
	flags.Var(choiceFlag(&o.format, "text", "json"), "log-format", "write structured logs to stderr in this form")
	flags.Var(choiceFlag(&o.level, "info", "warn", "error"), "log-level", "the least severe logs to write; info has a line for each call")
}

// forService returns a structured log.
func (o *logOptions) forService(to *display.Screen) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(cmp.Or(o.level, "info"))) // The flag takes only names that parse.
	if o.format == "json" {
		return slog.New(slog.NewJSONHandler(to, &slog.HandlerOptions{Level: level}))
	}
	return slog.New(slog.NewTextHandler(to, &slog.HandlerOptions{Level: level}))
}

// forPerson returns a log of plain warnings, unless a flag asks for the structured one.
func (o *logOptions) forPerson(to *display.Screen) *slog.Logger {
	if *o != (logOptions{}) {
		return o.forService(to)
	}
	return slog.New(&warnings{to: to, said: map[string]bool{}})
}

// warnings is the log handler for a person at a terminal. The progress line and the results already show waits and
// failed jobs, so of failed calls it prints only the first few distinct errors that are being retried.
type warnings struct {
	to   *display.Screen
	mu   sync.Mutex
	said map[string]bool
}

func (w *warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (w *warnings) WithAttrs([]slog.Attr) slog.Handler               { return w }
func (w *warnings) WithGroup(string) slog.Handler                    { return w }

func (w *warnings) Handle(_ context.Context, record slog.Record) error {
	const mostKinds = 5
	attrs := map[string]string{}
	for attr := range record.Attrs {
		attrs[attr.Key] = attr.Value.String()
	}
	message, cause := record.Message, attrs["error"]
	if outcome, aboutCall := attrs["outcome"]; aboutCall {
		w.mu.Lock()
		defer w.mu.Unlock()
		if outcome != "retry" || w.said[cause] || len(w.said) == mostKinds {
			return nil
		}
		w.said[cause], message = true, "trying a failed call again"
	}
	if cause != "" {
		message += ": " + cause
	}
	w.to.Warn(message)
	return nil
}
