// Package settings reads Redraft's settings from the environment and from a .env file.
//
// That file may be a stranger's or another program's. So its values are never exported to the environment,
// it cannot choose a program or a folder, and it cannot have a key from the environment sent to an
// endpoint of its own.
package settings

import (
	"errors"
	"path/filepath"
	"time"

	"github.com/redraft/redraft/internal/model/provider"
)

// Settings holds the values that were read. An unset one is zero, unless its provider gives a default.
type Settings struct {
	RedisURL, Namespace, DataDir, Sandbox string
	SandboxRead                           []string
	Worker, Reviewer                      Role
	Models                                provider.Config
	WebhookURL, WebhookSecret             string
	Keep                                  time.Duration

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
	ExtraBody   string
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
		RedisURL:  r.Text("REDRAFT_REDIS_URL"),
		Namespace: r.namespace("REDRAFT_NAMESPACE"),
		DataDir:   r.Text("REDRAFT_DATA_DIR"),
		Sandbox:   r.Text("REDRAFT_SANDBOX"),

		SandboxRead: r.folders("REDRAFT_SANDBOX_READ"),
		Worker:      r.role("WORKER"),
		Reviewer:    r.role("REVIEWER"),
		Models:      r.models(),

		WebhookURL:    r.Text("REDRAFT_WEBHOOK_URL"),
		WebhookSecret: r.Text("REDRAFT_WEBHOOK_SECRET"),
		Keep:          r.age("REDRAFT_KEEP"),
	}
	s.Notes, s.Sources = r.notes, r.sources()
	return s, errors.Join(r.errs...)
}

func (r *reader) role(name string) Role {
	return Role{
		Model:       r.Text(name + "_MODEL"),
		Concurrency: r.count("REDRAFT_" + name + "_CONCURRENCY"),
		RPM:         r.rate("REDRAFT_" + name + "_RPM"),
		Timeout:     r.duration("REDRAFT_" + name + "_TIMEOUT"),
		ExtraBody:   r.extraBody("REDRAFT_" + name + "_EXTRA_BODY"),
	}
}

func (r *reader) models() provider.Config {
	config := provider.Config{
		Custom:  provider.Endpoint{URL: r.httpURL("REDRAFT_BASE_URL"), Key: r.Text("REDRAFT_API_KEY")},
		Headers: r.headers(),
		Prices:  r.prices("REDRAFT_PRICES"),
	}
	config.Read(r)
	config.Claude.Env = append(config.Claude.Env, r.cloud...)
	return config
}
