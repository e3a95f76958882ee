package provider

import (
	"strings"

	"github.com/redraft/redraft/internal/model/claude"
)

var claudeSettings = []Setting{
	{Name: "REDRAFT_CLAUDE_BIN", EnvOnly: true},
	{Name: "REDRAFT_CLAUDE_AUTH", EnvOnly: true},
	{Name: "REDRAFT_CLAUDE_HEADROOM"},
	{Name: "CLAUDE_CODE_OAUTH_TOKEN", Secret: true},
	{Name: "CLAUDE_CONFIG_DIR", EnvOnly: true},
	{Name: "ANTHROPIC_BASE_URL", EnvOnly: true, Endpoint: true},
	{Name: "ANTHROPIC_API_KEY", Secret: true},
	{Name: "ANTHROPIC_AUTH_TOKEN", Secret: true},
}

// configureClaude passes API keys to the CLI only if the user chose to be billed through the API.
func configureClaude(config *Config, values Values) {
	cli := claude.Config{Bin: values.Text("REDRAFT_CLAUDE_BIN"), Headroom: values.Share("REDRAFT_CLAUDE_HEADROOM", claude.DefaultHeadroom)}
	passed := []string{"CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR", "ANTHROPIC_BASE_URL"}
	switch strings.ToLower(values.Text("REDRAFT_CLAUDE_AUTH")) {
	case "", "subscription":
	case "api":
		cli.UseAPI, passed = true, append(passed, "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
	default:
		values.Reject("REDRAFT_CLAUDE_AUTH", "subscription or api")
	}
	for _, name := range passed {
		if value := values.Text(name); value != "" {
			cli.Env = append(cli.Env, name+"="+value)
		}
	}
	config.Claude = cli
}

func openClaude(c *Catalog, provider row, name string) (Target, error) {
	cli, err := claude.New(c.config.Claude, name)
	if err != nil {
		return Target{}, err
	}
	place, credential := cli.Login()
	return Target{Model: cli, Name: name, Address: claudeAddress(c.config.Claude.Env), Account: account(provider.name+"@"+place, credential), Subscription: !c.config.Claude.UseAPI}, nil
}

func claudeAddress(env []string) string {
	for _, entry := range env {
		if address, found := strings.CutPrefix(entry, "ANTHROPIC_BASE_URL="); found {
			return origin(address)
		}
	}
	return ""
}
