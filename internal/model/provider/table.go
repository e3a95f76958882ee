package provider

import (
	"cmp"
	"slices"

	"github.com/redraft/redraft/tasks"
)

// DefaultReviewer is the reviewer's model for a user who named none.
const DefaultReviewer = "claude:sonnet"

// A row is all that Redraft knows about one provider.
type row struct {
	// name is the PROVIDER in PROVIDER:NAME.
	name string
	// open builds one model, without making a request or starting a process.
	open opener

	// keySetting and urlSetting name the variables that fill the provider's [Endpoint].
	keySetting, urlSetting string
	// urlAlias is an older name for urlSetting.
	urlAlias string
	// keyOptional lets the provider be called while keySetting is unset.
	keyOptional bool
	// settings lists any further variables, and configure copies their values into the Config.
	settings  []Setting
	configure func(*Config, Values)

	// defaultModel is the worker's model if the user named none and this provider takes bare names.
	defaultModel string
	// fallback marks the provider whose defaultModel is used when no other is set up.
	fallback bool
	// sharedKey marks a key that is usually set for other tools, so it does not choose the default worker.
	sharedKey bool
	// slots is the default number of drafts at once. Zero means 16.
	slots int

	// free reports whether a model costs nothing unless the user sets a price.
	free func(endpoint Endpoint, name string) bool
	// priceAlias returns the name in listings that a short name, such as "sonnet", stands for.
	priceAlias func(name string) string
}

// An opener returns a Target with its Model, Name, Address, Account and Subscription set. An error is a
// [*model.Error] of class Stop.
type opener func(c *Catalog, provider row, name string) (Target, error)

// custom is the server at REDRAFT_BASE_URL. It has no name, so only bare names reach it.
var custom = row{keySetting: "REDRAFT_API_KEY", urlSetting: "REDRAFT_BASE_URL", keyOptional: true, open: chatAPI{}.open}

// table lists the named providers. A bare model name goes to custom if that is set, and otherwise to
// the first provider here that has a key.
var table = []row{
	{
		name: "openai", keySetting: "OPENAI_API_KEY", urlSetting: "OPENAI_BASE_URL", urlAlias: "OPENAI_API_BASE", defaultModel: "gpt-6-luna",
		open: chatAPI{defaultURL: "https://api.openai.com/v1", completionTokens: true}.open,
	},
	{
		name: "azure", keySetting: "AZURE_OPENAI_API_KEY", urlSetting: "AZURE_OPENAI_ENDPOINT",
		open: chatAPI{expandURL: azureURL, completionTokens: true}.open,
	},
	{
		name: "openrouter", keySetting: "OPENROUTER_API_KEY", defaultModel: "openai/gpt-6-luna",
		open: chatAPI{defaultURL: "https://openrouter.ai/api/v1"}.open,
	},
	{
		name: "gemini", keySetting: "GEMINI_API_KEY",
		open: chatAPI{defaultURL: "https://generativelanguage.googleapis.com/v1beta/openai"}.open,
	},
	{
		name: "ollama", urlSetting: "OLLAMA_HOST", free: ollamaRunsLocally,
		open: chatAPI{defaultURL: "localhost", expandURL: ollamaURL, ollama: true}.open,
	},
	{
		name: "github", keySetting: "GITHUB_TOKEN", urlSetting: "GITHUB_MODELS_URL", sharedKey: true,
		open: chatAPI{defaultURL: "https://models.github.ai/inference", defaultPublisher: "openai", gitHub: true}.open,
	},
	{
		name: "claude", settings: claudeSettings, configure: configureClaude, defaultModel: "haiku", fallback: true,
		slots:      4, // Each call is a process.
		priceAlias: func(name string) string { return "claude-" + name + "-5-5" },
		open:       openClaude,
	},
}

// named returns the zero row for a name that is not in the table.
func named(name string) (row, bool) {
	return first(func(p row) bool { return p.name == name })
}

func first(matches func(row) bool) (row, bool) {
	if i := slices.IndexFunc(table, matches); i >= 0 {
		return table[i], true
	}
	return row{}, false
}

// DefaultSlots returns how many calls of a stage one process makes to a provider at once, unless the user sets a number.
func DefaultSlots(stage tasks.Stage, provider string) int {
	if stage == tasks.StageReview {
		return 4
	}
	p, _ := named(provider)
	return cmp.Or(p.slots, 16)
}
