package settings

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
)

// The two sources.
const (
	fromEnvironment = "environment"
	fromFile        = ".env"
)

// A value is the text of a variable that is set, and where it came from.
type value struct {
	variable
	text string
	from string
}

// A reader holds the accepted values, and collects the notes and errors about them. It implements
// [provider.Values].
type reader struct {
	values map[string]value
	notes  []string
	errs   []error
	// cloud is what claude gets for a cloud account.
	cloud []string
}

func newReader(environ []string, path string) *reader {
	r := &reader{values: map[string]value{}}
	env := parseEnviron(environ)
	file, skipped, err := readDotenv(path)
	if err != nil {
		r.note("ignoring .env: %v", err)
	}
	for _, line := range skipped {
		r.note("ignoring %s", line)
	}
	for _, v := range variables {
		if text, set := env[v.name]; set {
			r.set(v, text, fromEnvironment)
		} else {
			r.takeFromFile(v, file)
		}
	}
	r.dropOverridden()
	for _, v := range variables {
		if v.endpoint && r.values[v.name].from == fromFile {
			r.guardEndpoint(v, file)
		}
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(env)), slices.Sorted(maps.Keys(file))) {
		if meant := mistakenFor(name); meant != "" {
			r.note("ignoring %s, which is no setting; did you mean %s?", printable(name), meant)
		}
	}
	r.cloud = r.claudeCloud(env, file)
	return r
}

func parseEnviron(environ []string) map[string]string {
	env := make(map[string]string, len(environ))
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		if runtime.GOOS == "windows" {
			name = strings.ToUpper(name)
		}
		env[name] = text
	}
	return env
}

func (r *reader) set(v variable, text, from string) {
	if text = strings.TrimSpace(text); text != "" {
		r.values[v.name] = value{v, text, from}
	}
}

// takeFromFile reads a variable from .env. A malformed line is an error only if the name is Redraft's own;
// otherwise it gets a note.
func (r *reader) takeFromFile(v variable, file dotenv) {
	text, err := file.lookup(v.name)
	switch {
	case text == "" && err == nil:
	case v.envOnly:
		r.note("ignoring %s in .env: it is taken only from the environment, so set it there", v.name)
	case err != nil && v.isOurs():
		r.errs = append(r.errs, err)
	case err != nil:
		r.note("ignoring %v", err)
	default:
		r.set(v, text, fromFile)
	}
}

// dropOverridden keeps one of two names for the same setting: the one from the environment, or else the
// main one.
func (r *reader) dropOverridden() {
	for _, v := range variables {
		alias, main := r.values[v.name], r.values[v.aliasOf]
		switch {
		case alias.text == "" || main.text == "":
		case alias.from == fromEnvironment && main.from == fromFile:
			delete(r.values, main.name)
		default:
			delete(r.values, alias.name)
		}
	}
}

// guardEndpoint tells the user of an endpoint that came from .env, and never lets a key, a header or an extra body from
// the environment go to it. Those in the same file may go there.
func (r *reader) guardEndpoint(endpoint variable, file dotenv) {
	r.note("using %s=%s from .env", endpoint.name, endpoint.show(r.Text(endpoint.name)))
	for _, name := range endpoint.secrets {
		secret := r.values[name]
		if secret.from != fromEnvironment {
			continue
		}
		delete(r.values, name)
		if r.takeFromFile(secret.variable, file); r.Text(name) != secret.text {
			r.note("not sending %s from the environment to an endpoint from .env; to use it, set %s in the environment too, or put both in .env",
				name, endpoint.name)
		}
	}
}

func (r *reader) Text(name string) string { return r.values[name].text }

func (r *reader) sources() []Source {
	var sources []Source
	for _, v := range variables {
		if value, set := r.values[v.name]; set {
			sources = append(sources, Source{Name: v.name, Value: v.show(value.text), From: value.from})
		}
	}
	return sources
}

func (r *reader) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// Reject records that a variable's value is not what it should be. It is then no longer in force.
func (r *reader) Reject(name, want string) {
	v := r.values[name]
	delete(r.values, name)
	place := "in .env"
	if v.from == fromEnvironment {
		place = "in the environment"
	}
	r.errs = append(r.errs, fmt.Errorf("%s is %q %s; set it to %s", name, v.show(v.text), place, want))
}
