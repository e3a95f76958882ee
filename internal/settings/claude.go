package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/model/claude"
)

// claudeCloud returns, as NAME=VALUE, what claude needs for the cloud that the environment switches on.
// None of it is taken from .env, since these variables choose who pays and where credentials go.
func (r *reader) claudeCloud(env map[string]string, file dotenv) []string {
	var passed []string
	for _, cloud := range claude.Clouds {
		inFile, _ := file.lookup(cloud.Switch)
		switch value, set := env[cloud.Switch]; {
		case !set && claude.IsOn(inFile):
			r.note("ignoring %s in .env: to use %s, set it in the environment, with REDRAFT_CLAUDE_AUTH=api", cloud.Switch, cloud.Name)
		case !claude.IsOn(value):
		case !strings.EqualFold(r.Text("REDRAFT_CLAUDE_AUTH"), "api"):
			r.note("not passing %s to claude, which uses your login; to pay through %s, set REDRAFT_CLAUDE_AUTH=api", cloud.Switch, cloud.Name)
		default:
			passed = append(passed, r.cloudVariables(cloud, env, file)...)
		}
	}
	return passed
}

func (r *reader) cloudVariables(cloud claude.Cloud, env map[string]string, file dotenv) []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if cloud.Needs(name) && env[name] != "" {
			entries = append(entries, name+"="+env[name])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file)) {
		if _, set := env[name]; !set && cloud.Needs(name) {
			r.note("ignoring %s in .env: it is taken only from the environment, so set it there", name)
		}
	}
	return entries
}
