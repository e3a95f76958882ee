package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// inherited is all that the CLI gets of this process's environment, with the LC_ variables.
var inherited = []string{
	"PATH", "HOME", "USER", "LOGNAME", "XDG_CONFIG_HOME", "LANG", "LANGUAGE", "TZ", "TMPDIR", "TMP", "TEMP",
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "CLAUDE_CODE_CERT_STORE",
	// The macOS keychain, which holds the login.
	"SECURITYSESSIONID", "__CF_USER_TEXT_ENCODING",
	// Windows.
	"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERPROFILE", "USERNAME", "HOMEDRIVE", "HOMEPATH",
	"APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "CLAUDE_CODE_GIT_BASH_PATH",
}

var fixed = []string{
	"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // The second guard against @/path, beside client_composed.
	"CLAUDE_CODE_MAX_RETRIES=2",         // By default it retries for minutes, even on a bad key.
	"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	"DISABLE_AUTOUPDATER=1",
	"DISABLE_PROMPT_CACHING=1", // Its own cache marks follow text that no other call has, so they only cost.
}

// apiKeys are withheld unless UseAPI is set: given one, the CLI silently bills the API and not the
// subscription.
var apiKeys = []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}

const oauthToken = "CLAUDE_CODE_OAUTH_TOKEN"

// environment returns the CLI's whole environment. Of two entries with one name, the later counts.
func environment(config Config, own []string) []string {
	var env []string
	for _, entry := range own {
		if name := nameOf(entry); slices.Contains(inherited, name) || strings.HasPrefix(name, "LC_") {
			env = append(env, entry)
		}
	}
	for _, entry := range config.Env {
		if config.UseAPI || !slices.Contains(apiKeys, nameOf(entry)) {
			env = append(env, entry)
		}
	}
	return append(env, fixed...)
}

// nameOf is in upper case, since Windows ignores case and proxy variables come in both.
func nameOf(entry string) string {
	name, _, _ := strings.Cut(entry, "=")
	return strings.ToUpper(name)
}

func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if nameOf(entry) == name {
			_, value, _ := strings.Cut(entry, "=")
			return value
		}
	}
	return ""
}

// scratchEnv points the CLI at a folder that is removed after the run. With a token it gets its config
// folder there too, since it puts the e-mail address of an account that it finds into every prompt.
func (m *Model) scratchEnv(scratch string) []string {
	env := []string{"CLAUDE_CODE_TMPDIR=" + scratch}
	if lookup(m.env, oauthToken) != "" && lookup(m.env, "CLAUDE_CONFIG_DIR") == "" {
		env = append(env, "CLAUDE_CONFIG_DIR="+filepath.Join(scratch, "config"))
	}
	return env
}

// billsAPI is false if the CLI gets neither a key nor a cloud, even with UseAPI. It then uses the login.
func (m *Model) billsAPI() bool {
	_, onCloud := cloudOf(m.env)
	return onCloud || lookup(m.env, apiKeys[0])+lookup(m.env, apiKeys[1]) != ""
}

func secrets(env []string) []string {
	values := []string{lookup(env, oauthToken), lookup(env, apiKeys[0]), lookup(env, apiKeys[1])}
	cloud, _ := cloudOf(env)
	for _, name := range cloud.Secrets {
		values = append(values, lookup(env, name))
	}
	return values
}

// Login identifies the CLI's login. place is the host and the CLI's config folder, and is safe to show.
// credential is secret.
func (m *Model) Login() (place, credential string) {
	host, _ := os.Hostname()
	home := cmp.Or(lookup(m.env, "HOME"), lookup(m.env, "USERPROFILE"))
	folder := cmp.Or(lookup(m.env, "CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	credential = strings.Join(m.secrets, "\n") + "\n" + lookup(m.env, "ANTHROPIC_BASE_URL")
	cloud, _ := cloudOf(m.env)
	for _, name := range cloud.settings {
		credential += "\n" + lookup(m.env, name)
	}
	return host + ":" + folder, credential
}
