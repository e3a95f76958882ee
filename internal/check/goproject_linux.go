package check

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/redraft/redraft/internal/tree"
)

const (
	// goModuleFolder is where a check finds the host's downloaded modules.
	goModuleFolder = "/run/redraft/gomod"
	// maxWarmedModules bounds the time that a repository of many modules takes to warm.
	maxWarmedModules = 8
)

var (
	goSubcommand = regexp.MustCompile(`\bgo +(build|run|vet|test)\b`)
	// mayRunGo matches a command that runs a script, or a tool that builds with Go.
	mayRunGo = regexp.MustCompile(`\b(make|just|task|mage|sh|bash|gotestsum|staticcheck|golangci-lint)\b|(^|[;&|]\s*)[\w.]+/`)
	// goBuildFlag matches the flags that change what every package compiles to.
	goBuildFlag = regexp.MustCompile(`\s-(race|trimpath|cover|tags[= ][\w,.]+)\b`)
)

// goModules returns the folders of a tree that have a go.mod, outermost first.
func goModules(t *tree.Tree) []string {
	var folders []string
	for _, entry := range t.Under("") {
		if path.Base(entry.Path) == "go.mod" && !strings.Contains(entry.Path, "testdata/") {
			folders = append(folders, "./"+strings.TrimSuffix(entry.Path, "go.mod"))
		}
	}
	slices.SortStableFunc(folders, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return folders
}

// findGoModuleCache returns the module cache that is listed in read, or else the one that the host's Go uses.
func findGoModuleCache(read []string) string {
	for _, listed := range read {
		if folder, err := resolve(listed); err == nil && listed != "" && exists(filepath.Join(folder, "cache", "download")) {
			return folder
		}
	}
	ask := exec.Command("go", "env", "GOMODCACHE")
	ask.Dir, ask.Env = "/", append(hostEnvironment(), "GOTOOLCHAIN=local")
	folder, _ := ask.Output() // Without Go there are no modules.
	return strings.TrimSpace(string(folder))
}

// addGo gives the check of a Go project the host's modules, and a build cache that was warmed on the project.
// Without a build cache the check is only slower.
func (b *bubblewrap) addGo(ctx context.Context, s *setup, request Request, modules []string, extra *addition) (release func()) {
	if folder := b.goModuleCache(); exists(folder) {
		extra.options = append(extra.options, "--ro-bind", folder, goModuleFolder)
		extra.environment = append(extra.environment, "GOMODCACHE="+goModuleFolder)
		// The clones of private modules can have a password in their settings.
		if exists(filepath.Join(folder, "cache", "vcs")) {
			extra.options = append(extra.options, "--tmpfs", goModuleFolder+"/cache/vcs", "--remount-ro", goModuleFolder+"/cache/vcs")
		}
	}
	// The trees of one folder share a cache, since each differs little from the last.
	entry, err := b.projects.acquire(ctx, "go "+request.Project.Dir)
	if err != nil {
		return func() {}
	}
	script := warmScript(request.Command, modules)
	mark := filepath.Join(readyMark, tree.Hash([]byte(request.Project.Tree.ID+script)))
	if script != "" && !entry.has(mark) {
		_ = entry.write(ctx, func() error {
			if entry.has(mark) {
				return nil
			}
			if err := b.warm(ctx, s, request, script, entry.path("go-build"), *extra); err != nil {
				return err
			}
			return os.MkdirAll(entry.path(mark), 0o700)
		})
	}
	extra.options, extra.script = append(extra.options, "--ro-bind-try", entry.path("go-build"), sharedGoCache), linkScript
	return entry.release
}

// warmScript compiles what a check's command is likely to. It runs none of the project's code, so only Go
// itself ever writes to the cache. A command that does not name Go may still reach it through make or a script.
func warmScript(command string, modules []string) string {
	flags := strings.Join(goBuildFlag.FindAllString(command, -1), "")
	var used []string
	for _, match := range goSubcommand.FindAllStringSubmatch(command, -1) {
		used = append(used, match[1])
	}
	if used == nil && !mayRunGo.MatchString(command) {
		return ""
	}
	steps := "go list -e -export -deps" + flags + " ./...;"
	if slices.Contains(used, "vet") {
		steps += " go vet" + flags + " ./...;"
	}
	if used == nil || slices.Contains(used, "test") {
		steps += " go test -exec true" + flags + " ./...;"
	}
	script := "export GOCACHE=" + sharedGoCache
	for _, module := range modules[:min(len(modules), maxWarmedModules)] {
		script += "\n(cd " + quote(module) + " && { " + steps + " })"
	}
	return script
}

// warm runs script on the untouched project, with the cache open for writing.
func (b *bubblewrap) warm(ctx context.Context, s *setup, request Request, script, cache string, extra addition) error {
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return err
	}
	untouched := Request{Project: request.Project, unpacked: request.unpacked}
	folder, err := newScratch(untouched)
	if err != nil {
		return err
	}
	defer folder.remove()
	extra.options = slices.Concat(extra.options, []string{"--bind", cache, sharedGoCache})
	if err := b.addProject(ctx, s, untouched, folder, &extra); err != nil {
		return err
	}
	_, err = s.run(ctx, script, folder, extra, fillTimeout)
	return err
}
