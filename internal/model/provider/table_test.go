package provider

import (
	"slices"
	"testing"

	"github.com/redraft/redraft/tasks"
)

// textValues holds settings that need no parsing.
type textValues map[string]string

func (v textValues) Text(name string) string             { return v[name] }
func (textValues) Share(_ string, unset float64) float64 { return unset }
func (textValues) Reject(string, string)                 {}

// It changes the table, so it cannot run in parallel.
func TestOneRowAddsAProvider(t *testing.T) {
	original := table
	t.Cleanup(func() { table = original })
	table = append(slices.Clone(table), row{
		name: "acme", keySetting: "ACME_KEY", urlSetting: "ACME_URL", defaultModel: "luna", slots: 3,
		priceAlias: func(name string) string { return "gpt-6-" + name },
		open:       chatAPI{}.open,
	})

	for _, want := range []Setting{{Name: "ACME_KEY", Secret: true}, {Name: "ACME_URL", Endpoint: true, Key: "ACME_KEY"}} {
		if !slices.Contains(Settings(), want) {
			t.Errorf("the settings lack %+v", want)
		}
	}
	var config Config
	config.Read(textValues{"ACME_KEY": "made-up", "ACME_URL": "http://127.0.0.1/v1"})
	c := catalog(t, config)
	if name, err := c.DefaultWorker(); name != "acme:luna" || !slices.Contains(c.Providers(), "acme") {
		t.Errorf("the default worker is %q (%v), and the providers are %v", name, err, c.Providers())
	}
	target := resolve(t, config, "luna")
	if target.String() != "acme:luna" || target.Price == nil || *target.Price != listings["gpt-6-luna"].price {
		t.Errorf("a bare name went to %s, at the price %v", target, target.Price)
	}
	for provider, want := range map[string]int{"acme": 3, "claude": 4, "openai": 16, "": 16} {
		if got := DefaultSlots(tasks.StageGenerate, provider); got != want {
			t.Errorf("%q has %d slots, want %d", provider, got, want)
		}
	}
}
