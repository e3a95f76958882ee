package provider

import "cmp"

// A Setting is an environment variable that a provider reads.
type Setting struct {
	Name string
	// Secret values are never shown.
	Secret bool
	// EnvOnly values are never taken from .env: they choose a program, a folder or who pays.
	EnvOnly bool
	// Endpoint marks an address that receives tasks. Key names the setting whose key is sent there.
	Endpoint bool
	Key      string
	// AliasOf names the setting that this one is another name for.
	AliasOf string
}

// Values gives the values of settings, and collects the errors in them.
type Values interface {
	// Text is empty for a setting that is unset.
	Text(name string) string
	// Share parses a number from 0 to below 1.
	Share(name string, unset float64) float64
	// Reject reports a bad value. want completes the sentence "set it to ...".
	Reject(name, want string)
}

// Settings lists the variables of the named providers.
func Settings() []Setting {
	var all []Setting
	for _, p := range table {
		if p.keySetting != "" {
			all = append(all, Setting{Name: p.keySetting, Secret: true})
		}
		if p.urlSetting != "" {
			all = append(all, Setting{Name: p.urlSetting, Endpoint: true, Key: p.keySetting})
		}
		if p.urlAlias != "" {
			all = append(all, Setting{Name: p.urlAlias, Endpoint: true, Key: p.keySetting, AliasOf: p.urlSetting})
		}
		all = append(all, p.settings...)
	}
	return all
}

// Read fills in what [Settings] lists. Other programs use the same keys and addresses, so those are
// checked only when a model needs them.
func (c *Config) Read(values Values) {
	c.Endpoints = map[string]Endpoint{}
	for _, p := range table {
		address := cmp.Or(values.Text(p.urlSetting), values.Text(p.urlAlias))
		if endpoint := (Endpoint{URL: address, Key: values.Text(p.keySetting)}); endpoint != (Endpoint{}) {
			c.Endpoints[p.name] = endpoint
		}
		if p.configure != nil {
			p.configure(c, values)
		}
	}
}
