package redraft

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/model/claude"
	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/settings"
)

// Config is the settings of a [Client]. The zero Config works from a local file, with Claude Code as
// both worker and reviewer, and takes no setting from the environment.
type Config struct {
	// RedisURL chooses Redis over the local file.
	RedisURL string
	// Namespace keeps users of one Redis apart. It defaults to "redraft".
	Namespace string
	// DataDir holds the local file. It defaults to a folder in the user's data folder.
	DataDir string
	// Lazy puts off opening the store until a method needs it. Review and Decide never do, and Preview only to read a
	// batch to reuse.
	Lazy bool

	// Worker and Reviewer apply to the calls that this process makes.
	Worker, Reviewer Role
	// BaseURL and APIKey are for any OpenAI-compatible server. It takes every model that is named
	// without a provider.
	BaseURL, APIKey string
	// Headers are sent to BaseURL with every request. They are secrets, like APIKey.
	Headers map[string]string
	// Providers is by name: openai, azure, openrouter, gemini, ollama or github.
	Providers map[string]Endpoint
	Claude    Claude
	// Prices is by model name, and adds to a small built-in table.
	Prices map[string]Price

	// Sandbox is "bwrap" (the default), "none" or a wrapper command.
	Sandbox string
	// SandboxRead lists more folders that a check may read.
	SandboxRead []string

	// Webhook is where a client that works on jobs posts events. In local mode [Client.Close] sends the last ones.
	Webhook Webhook
	// Keep has [Client.Work] delete the batches that finished longer ago than this. Zero keeps them all.
	Keep time.Duration

	// Grace is how long calls in flight get to finish when work is stopped. It defaults to 30 s.
	Grace time.Duration
	// Logger defaults to warnings on stderr. It is never given a key, a prompt or a reply.
	Logger *slog.Logger

	// ConfigFromEnv sets these: the warnings that Open logs, and where each setting came from, for Diagnose.
	notes   []string
	sources []settings.Source
}

// A Role is the settings of the worker or of the reviewer.
type Role struct {
	// Model is NAME or PROVIDER:NAME. The reviewer's defaults to claude:sonnet, and the worker's
	// follows from the providers that are set.
	Model string
	// Concurrency is the number of calls at once to each provider. It defaults to 16 for the worker,
	// and to 4 for the reviewer and for claude.
	Concurrency int
	// RPM spaces the calls to an account evenly, across all processes. Zero means no limit.
	RPM float64
	// Timeout is for one call. It defaults to 10 minutes for the worker and 5 for the reviewer.
	Timeout time.Duration
	// ExtraBody is a JSON object that is merged into the role's requests to the provider of Model, such as
	// {"service_tier": "flex"}. It cannot set model or messages, and Claude Code ignores it.
	ExtraBody string
}

// An Endpoint is a provider's server and key. An empty URL means the provider's own.
type Endpoint struct{ URL, Key string }

// A Price is in dollars for a million tokens.
type Price struct{ Input, Output float64 }

// Claude says how to run the Claude Code CLI.
type Claude struct {
	// Bin defaults to claude on PATH.
	Bin string
	// UseAPI lets the API keys in Env through, which bills the API and not the subscription.
	UseAPI bool
	// Headroom is the share of the subscription's window to leave for its owner. Nil means 0.1.
	Headroom *float64
	// Env holds NAME=VALUE for the CLI, such as CLAUDE_CODE_OAUTH_TOKEN. Of this process's own
	// environment it gets only the path, home, locale, proxy and the like.
	Env []string
}

// ConfigFromEnv reads the environment, and then the file .env in the working folder. That file may be
// a stranger's, so it cannot choose a program or a folder, nor draw a key out of the environment.
func ConfigFromEnv() (Config, error) {
	s, err := settings.Load(os.Environ(), ".")
	cli := s.Models.Claude
	config := Config{
		RedisURL: s.RedisURL, Namespace: s.Namespace, DataDir: s.DataDir,
		Worker: Role(s.Worker), Reviewer: Role(s.Reviewer),
		BaseURL: s.Models.Custom.URL, APIKey: s.Models.Custom.Key, Headers: s.Models.Headers,
		Providers: convert(s.Models.Endpoints, func(e provider.Endpoint) Endpoint { return Endpoint(e) }),
		Prices:    convert(s.Models.Prices, func(p provider.Price) Price { return Price(p) }),
		Claude:    Claude{Bin: cli.Bin, UseAPI: cli.UseAPI, Headroom: &cli.Headroom, Env: cli.Env},
		Sandbox:   s.Sandbox, SandboxRead: s.SandboxRead,
		Webhook: Webhook{URL: s.WebhookURL, Secret: s.WebhookSecret}, Keep: s.Keep,
		notes: s.Notes, sources: s.Sources,
	}
	return config, fault.Invalid(err)
}

func (c Config) withDefaults() Config {
	c.Namespace = cmp.Or(c.Namespace, "redraft")
	c.DataDir = cmp.Or(c.DataDir, defaultDataDir())
	c.Reviewer.Model = cmp.Or(c.Reviewer.Model, provider.DefaultReviewer)
	c.Worker.Timeout = cmp.Or(c.Worker.Timeout, 10*time.Minute)
	c.Reviewer.Timeout = cmp.Or(c.Reviewer.Timeout, 5*time.Minute)
	c.Claude.Headroom = cmp.Or(c.Claude.Headroom, new(claude.DefaultHeadroom))
	c.Grace = cmp.Or(c.Grace, 30*time.Second)
	if c.Logger == nil {
		c.Logger = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	}
	return c
}

func (c Config) validate() error {
	errs := []error{c.Worker.validate("worker"), c.Reviewer.validate("reviewer")}
	for name, price := range c.Prices {
		if !(price.Input >= 0 && price.Output >= 0) {
			errs = append(errs, fmt.Errorf("the price of %s must be 0 or more", name))
		}
	}
	if headroom := *c.Claude.Headroom; !(headroom >= 0 && headroom < 1) {
		errs = append(errs, errors.New("the headroom is a share of the subscription, from 0 to below 1"))
	}
	if strings.ContainsAny(c.Namespace, "{} \t\r\n") {
		errs = append(errs, fmt.Errorf("the namespace %q may hold no braces or spaces", c.Namespace))
	}
	if !provider.ValidHeaders(c.Headers) {
		errs = append(errs, errors.New("a header's name may hold no space or colon, and its value no line break"))
	}
	if c.Keep < 0 {
		errs = append(errs, errors.New("the time to keep finished batches cannot be negative"))
	}
	if c.Grace < 0 {
		errs = append(errs, errors.New("the grace time cannot be negative"))
	}
	return fault.Invalid(errors.Join(errs...))
}

func (r Role) validate(name string) error {
	switch {
	case !utf8.ValidString(r.Model):
		return fmt.Errorf("the %s's model %q is not UTF-8 text; type its name again", name, r.Model)
	case r.Concurrency < 0 || r.Concurrency > settings.MaxConcurrency:
		return fmt.Errorf("the %s's concurrency is %d; give a number from 1 to %d", name, r.Concurrency, settings.MaxConcurrency)
	case !(r.RPM >= 0):
		return fmt.Errorf("the %s's RPM is %v; give a number above 0, or 0 for no limit", name, r.RPM)
	case r.Timeout < 0:
		return fmt.Errorf("the %s's time-out is %v; give a time above 0", name, r.Timeout)
	}
	if _, ok := provider.ParseExtraBody(r.ExtraBody); !ok {
		return fmt.Errorf("the %s's extra body must be %s", name, provider.ExtraBodyRule)
	}
	return nil
}

func (c Config) models() provider.Config {
	return provider.Config{
		Custom:    provider.Endpoint{URL: c.BaseURL, Key: c.APIKey},
		Headers:   maps.Clone(c.Headers),
		Endpoints: convert(c.Providers, func(e Endpoint) provider.Endpoint { return provider.Endpoint(e) }),
		Prices:    convert(c.Prices, func(p Price) provider.Price { return provider.Price(p) }),
		Claude:    claude.Config{Bin: c.Claude.Bin, UseAPI: c.Claude.UseAPI, Headroom: *c.Claude.Headroom, Env: c.Claude.Env},
	}
}

// defaultDataDir is empty for a user with no home.
func defaultDataDir() string {
	var base string
	var err error
	switch runtime.GOOS {
	case "windows":
		base, err = os.UserCacheDir() // LocalAppData, which does not roam.
	case "darwin":
		base, err = os.UserConfigDir()
	default:
		if base = os.Getenv("XDG_DATA_HOME"); !filepath.IsAbs(base) {
			base, err = os.UserHomeDir()
			base = filepath.Join(base, ".local", "share")
		}
	}
	if err != nil {
		return ""
	}
	return filepath.Join(base, "redraft")
}

func convert[From, To any](from map[string]From, each func(From) To) map[string]To {
	to := make(map[string]To, len(from))
	for name, value := range from {
		to[name] = each(value)
	}
	return to
}
