package settings

import (
	"slices"
	"strings"
	"unicode"

	"github.com/redraft/redraft/internal/model/provider"
	"github.com/redraft/redraft/internal/textutil"
)

// A variable is one setting, with how far it is trusted.
type variable struct {
	name string
	// secret values are never shown.
	secret bool
	// envOnly values are never taken from .env: they choose a program, a folder, who pays, who gets in or what is deleted.
	envOnly bool
	// endpoint values receive tasks, so one from .env is announced. secrets names the settings that may be sent there.
	endpoint bool
	secrets  []string
	// aliasOf names the setting that this one is another name for.
	aliasOf string
}

// variables is in the order in which doctor prints them: Redraft's own names, then those it shares with
// other programs.
var variables = slices.Concat([]variable{
	{name: "WORKER_MODEL"},
	{name: "REVIEWER_MODEL"},
	{name: "REDRAFT_BASE_URL", endpoint: true, secrets: withExtraBodies("REDRAFT_API_KEY", "REDRAFT_HEADERS")},
	{name: "REDRAFT_API_KEY", secret: true},
	{name: "REDRAFT_HEADERS", secret: true},
	{name: "REDRAFT_WORKER_CONCURRENCY"},
	{name: "REDRAFT_REVIEWER_CONCURRENCY"},
	{name: "REDRAFT_WORKER_RPM"},
	{name: "REDRAFT_REVIEWER_RPM"},
	{name: "REDRAFT_WORKER_TIMEOUT"},
	{name: "REDRAFT_REVIEWER_TIMEOUT"},
	{name: "REDRAFT_WORKER_EXTRA_BODY", secret: true},
	{name: "REDRAFT_REVIEWER_EXTRA_BODY", secret: true},
	{name: "REDRAFT_PRICES"},
	{name: "REDRAFT_REDIS_URL", endpoint: true},
	{name: "REDRAFT_NAMESPACE"},
	{name: "REDRAFT_DATA_DIR", envOnly: true},
	{name: "REDRAFT_KEEP", envOnly: true},
}, providerVariables(true), []variable{
	{name: "REDRAFT_SANDBOX", envOnly: true},
	{name: "REDRAFT_SANDBOX_READ", envOnly: true},
	{name: "REDRAFT_HTTP_TOKEN", envOnly: true, secret: true},
	{name: "REDRAFT_WEBHOOK_URL", envOnly: true, secret: true}, // Any part of it may be a credential.
	{name: "REDRAFT_WEBHOOK_SECRET", envOnly: true, secret: true},
}, providerVariables(false))

// providerVariables returns the providers' settings that have the prefix REDRAFT_, or those that lack it.
func providerVariables(ours bool) []variable {
	var list []variable
	for _, s := range provider.Settings() {
		v := variable{name: s.Name, secret: s.Secret, envOnly: s.EnvOnly, endpoint: s.Endpoint, aliasOf: s.AliasOf}
		if s.Endpoint {
			v.secrets = withExtraBodies(s.Key)
		}
		if v.isOurs() == ours {
			list = append(list, v)
		}
	}
	return list
}

// withExtraBodies adds the secrets that may go to any provider, since a role's model can be chosen after the settings are read.
func withExtraBodies(secrets ...string) []string {
	return append(secrets, "REDRAFT_WORKER_EXTRA_BODY", "REDRAFT_REVIEWER_EXTRA_BODY")
}

// Names lists every variable that [Load] reads.
func Names() []string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = v.name
	}
	return names
}

// mistakenFor returns the setting that an unknown REDRAFT_ name is probably a typo of, or "". It accepts
// only close matches, since Compose and Kubernetes make names with that prefix too.
func mistakenFor(name string) string {
	const mostSlips = 2
	bare, prefixed := strings.CutPrefix(name, "REDRAFT_")
	if !prefixed || slices.Contains(Names(), name) {
		return ""
	}
	for _, v := range variables {
		if v.name == bare || textutil.Distance(name, v.name) <= mostSlips {
			return v.name
		}
	}
	return ""
}

// isOurs reports whether no other program is likely to use the name.
func (v variable) isOurs() bool {
	return strings.HasPrefix(v.name, "REDRAFT_") || strings.HasSuffix(v.name, "_MODEL")
}

const mask = "***"

// show returns a value without its secrets, and without characters that a terminal would act on.
func (v variable) show(value string) string {
	switch {
	case v.secret:
		return mask
	case v.endpoint:
		value = maskURL(value)
	}
	return printable(value)
}

// maskURL hides the user, the password and the query. It does not parse, because the URLs that most
// need showing are those that a password with odd characters has broken.
func maskURL(address string) string {
	scheme, rest := "", address
	if end := strings.Index(address, "://"); end >= 0 && !strings.ContainsAny(address[:end], ":@?") {
		scheme, rest = address[:end+3], address[end+3:]
	}
	at, query := strings.LastIndex(rest, "@"), strings.Index(rest, "?")
	if query >= 0 && query < at {
		return scheme + mask // Either of the two may be part of a password.
	}
	if query >= 0 {
		rest = rest[:query+1] + mask
	}
	if at >= 0 {
		rest = mask + rest[at:]
	}
	return scheme + rest
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, text)
}
