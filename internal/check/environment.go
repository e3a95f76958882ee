package check

import (
	"os"
	"slices"
	"strings"
)

// A check inherits only variables that are listed here, so no key reaches it under any name.
var (
	// versionVariables choose among installed toolchains.
	versionVariables = []string{"PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION", "RUSTUP_TOOLCHAIN", "JAVA_HOME"}
	// placeVariables say where things are on the host. The second line is for Windows.
	placeVariables = []string{
		"PATH", "HOME", "TMPDIR", "LANG", "XDG_CACHE_HOME", "GOCACHE", "GOPATH", "GOMODCACHE", "CARGO_HOME", "RUSTUP_HOME",
		"SystemRoot", "SystemDrive", "ComSpec", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "ProgramData", "ProgramFiles",
	}
	// containerVariables let a wrapper find its engine.
	containerVariables = []string{
		"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY", "CONTAINER_HOST", "XDG_RUNTIME_DIR",
	}
)

// hostEnvironment is for a process that sees the host's files.
func hostEnvironment() []string {
	// The list is never empty, because os/exec would then pass on the whole environment.
	return append(inherit(os.Getenv, slices.Concat(placeVariables, versionVariables)), "NO_COLOR=1", "PYTHONUTF8=1")
}

func inherit(getenv func(string) string, names []string) []string {
	var variables []string
	for _, name := range names {
		if value := getenv(name); value != "" {
			variables = append(variables, name+"="+value)
		}
	}
	return variables
}

const filesVariable = "REDRAFT_FILES"

// variables returns what the request adds to a check's environment. A list of files that is too long for
// the system to pass on is left out.
func (r Request) variables() []string {
	files := strings.Join(r.Changed, "\n")
	if r.Project == nil && files == "" || len(quote(files)) > maxVariable || strings.ContainsRune(files, 0) {
		return nil
	}
	return []string{filesVariable + "=" + files}
}

// exportScript sets variables in a shell, since a wrapper need not pass on its environment.
func exportScript(variables []string) string {
	var script strings.Builder
	for _, variable := range variables {
		script.WriteString("export " + quote(variable) + "; ")
	}
	return script.String()
}

// quote makes text one literal word for sh.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
