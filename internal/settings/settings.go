// Package settings reads Redraft's settings from the environment and from a .env file.
//
// That file may be a stranger's or another program's. So it is read and never exported, it cannot
// choose a program or a folder, and it cannot draw a key out of the environment.
package settings

import (
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/model/claude"
	"github.com/redraft/redraft/internal/model/provider"
)

// DefaultHeadroom is the share of a subscription's window that is left for its owner.
const DefaultHeadroom = 0.1

// Settings holds what was set. What was not stays zero, except for Claude's headroom.
type Settings struct {
	RedisURL, Namespace, DataDir, Sandbox string
	SandboxRead                           []string
	Worker, Reviewer                      Role
	Models                                provider.Config

	// Notes are for stderr: what was taken from .env that the user should know of, and what was not.
	Notes []string
	// Sources has every setting that is in force, in the order of [Names].
	Sources []Source
}

// A Role is the settings of the worker or the reviewer.
type Role struct {
	Model       string
	Concurrency int
	RPM         float64
	Timeout     time.Duration
}

// A Source says where a setting came from.
type Source struct {
	Name string
	// Value has its secrets masked.
	Value string
	// From is "environment" or ".env".
	From string
}

// Load reads environ, whose entries are NAME=VALUE, and the .env file in dir if there is one. The
// environment wins, even with an empty value. An error names each bad variable, its source and the
// fix; the Settings beside it hold all the rest.
func Load(environ []string, dir string) (Settings, error) {
	r := newReader(environ, filepath.Join(dir, fromFile))
	s := Settings{
		RedisURL:  r.text("REDRAFT_REDIS_URL"),
		Namespace: r.namespace("REDRAFT_NAMESPACE"),
		DataDir:   r.text("REDRAFT_DATA_DIR"),
		Sandbox:   r.text("REDRAFT_SANDBOX"),

		SandboxRead: r.folders("REDRAFT_SANDBOX_READ"),
		Worker:      r.role("WORKER"),
		Reviewer:    r.role("REVIEWER"),
		Models:      r.models(),
	}
	s.Notes, s.Sources = r.notes, r.sources()
	return s, errors.Join(r.errs...)
}

func (r *reader) role(name string) Role {
	return Role{
		Model:       r.text(name + "_MODEL"),
		Concurrency: r.count("REDRAFT_" + name + "_CONCURRENCY"),
		RPM:         r.rate("REDRAFT_" + name + "_RPM"),
		Timeout:     r.duration("REDRAFT_" + name + "_TIMEOUT"),
	}
}

func (r *reader) models() provider.Config {
	config := provider.Config{
		Custom: provider.Endpoint{URL: r.httpURL("REDRAFT_BASE_URL"), Key: r.text("REDRAFT_API_KEY")},
		Prices: r.prices("REDRAFT_PRICES"),
		Claude: r.claude(),
	}
	// These names are other programs' too, so their values are checked only when they are used.
	config.Endpoints = map[string]provider.Endpoint{
		"openai":     {Key: r.text("OPENAI_API_KEY")},
		"azure":      {Key: r.text("AZURE_OPENAI_API_KEY"), URL: r.text("AZURE_OPENAI_ENDPOINT")},
		"openrouter": {Key: r.text("OPENROUTER_API_KEY")},
		"gemini":     {Key: r.text("GEMINI_API_KEY")},
		"ollama":     {URL: r.text("OLLAMA_HOST")},
		"github":     {Key: r.text("GITHUB_TOKEN"), URL: r.text("GITHUB_MODELS_URL")},
	}
	for name, endpoint := range config.Endpoints {
		if endpoint == (provider.Endpoint{}) {
			delete(config.Endpoints, name)
		}
	}
	return config
}

func (r *reader) claude() claude.Config {
	config := claude.Config{Bin: r.text("REDRAFT_CLAUDE_BIN"), Headroom: r.share("REDRAFT_CLAUDE_HEADROOM", DefaultHeadroom)}
	passed := []string{"CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR", "ANTHROPIC_BASE_URL"}
	switch strings.ToLower(r.text("REDRAFT_CLAUDE_AUTH")) {
	case "", "subscription":
	case "api":
		config.UseAPI, passed = true, append(passed, "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
	default:
		r.reject("REDRAFT_CLAUDE_AUTH", "subscription or api")
	}
	for _, name := range passed {
		if value := r.text(name); value != "" {
			config.Env = append(config.Env, name+"="+value)
		}
	}
	return config
}
