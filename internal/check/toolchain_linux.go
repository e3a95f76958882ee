package check

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// layouts recognise a toolchain's installation by a marker file, and list the parts that its programs
// need. Everything else beside a bin folder stays hidden, because tools keep credentials there.
var layouts = []struct{ markers, parts string }{
	{"pyvenv.cfg", "pyvenv.cfg lib lib64 include share"},
	{"pkg/tool", "VERSION go.env api lib pkg src"},                                                // Go.
	{"shims", "bin shims libexec lib versions version installs plugins pyenv.d rbenv.d nodenv.d"}, // pyenv and its kin.
	{"lib/jvm.cfg", "conf lib jmods include release"},
	{"Cellar", "Cellar opt lib include share"}, // Homebrew.
	{
		"conda-meta lib/node_modules include/node lib/python[23]* lib/pypy* lib/ruby lib/perl5 lib/rustlib lib/gcc lib/clang lib/erlang lib/R",
		"lib lib64 libexec include share x86_64-* aarch64-*",
	},
}

// toolchains is what the programs on PATH need in order to run.
type toolchains struct {
	paths       []string
	environment []string
	searchPath  string

	host    host
	visited map[string]bool
}

func findToolchains(here host) toolchains {
	t := toolchains{host: here, visited: map[string]bool{}}
	var search []string
	for _, folder := range append(filepath.SplitList(here.getenv("PATH")), "/usr/bin", "/bin") {
		// A relative entry means the working folder.
		if folder = filepath.Clean(folder); filepath.IsAbs(folder) && !slices.Contains(search, folder) {
			search = append(search, folder)
			t.addPrograms(folder)
		}
	}
	t.searchPath = strings.Join(search, ":")
	t.environment = append(t.environment, "PATH="+t.searchPath)
	t.environment = append(t.environment, inherit(here.getenv, versionVariables)...)
	return t
}

// addPrograms adds a folder of programs, the installation around it, and what its links lead to.
func (t *toolchains) addPrograms(folder string) {
	target, err := resolve(folder)
	if err != nil || t.visited[folder] || t.holdsPrivate(target) {
		return
	}
	t.visited[folder] = true
	t.paths = append(t.paths, folder)
	t.addInstallation(filepath.Dir(folder))
	t.addInstallation(filepath.Dir(target))
	if exists(filepath.Join(folder, "rustup")) {
		rustup := cmp.Or(t.host.getenv("RUSTUP_HOME"), filepath.Join(t.host.home, ".rustup"))
		t.addParts(rustup, "toolchains settings.toml update-hashes")
		t.environment = append(t.environment, "RUSTUP_HOME="+rustup)
	}
	if slices.Contains(essentialFolders, target) {
		return // Its links stay within the system, and there are thousands.
	}
	entries, _ := os.ReadDir(folder) // A folder that cannot be listed has no links to follow.
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink != 0 {
			t.addLink(filepath.Join(target, entry.Name()))
		}
	}
}

// addLink follows a link to a program, as pipx, uv and virtual environments make them. It takes one
// step at a time, since every step must exist in the sandbox.
func (t *toolchains) addLink(link string) {
	if info, err := os.Stat(link); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return
	}
	next, err := os.Readlink(link)
	if err != nil {
		return
	}
	if !filepath.IsAbs(next) {
		next = filepath.Join(filepath.Dir(link), next)
	}
	if next = filepath.Clean(next); t.visited[next] {
		return
	}
	t.visited[next] = true
	t.paths = append(t.paths, next)
	if folder := filepath.Dir(next); filepath.Base(folder) == "bin" {
		t.addPrograms(folder)
	}
	t.addLink(next)
}

func (t *toolchains) addInstallation(root string) {
	if root == filepath.Join(t.host.home, ".local") {
		// Its share folder has the data of every application.
		t.addParts(root, "lib")
		t.environment = append(t.environment, "PYTHONUSERBASE="+root)
		return
	}
	if target, err := resolve(root); err != nil || t.holdsPrivate(target) {
		return
	}
	for _, layout := range layouts {
		if len(matches(root, layout.markers)) > 0 {
			t.addParts(root, layout.parts)
		}
	}
}

func (t *toolchains) addParts(root, patterns string) {
	t.paths = append(t.paths, matches(root, patterns)...)
}

// holdsPrivate reports whether folder is, or contains, the home or working folder. Such a folder is
// no toolchain, whatever is in it.
func (t *toolchains) holdsPrivate(folder string) bool {
	return slices.ContainsFunc([]string{t.host.home, t.host.workingFolder}, func(private string) bool {
		target, err := resolve(private)
		return err == nil && within(target, folder)
	})
}

// matches returns the paths under root that fit any of the patterns, which spaces separate.
func matches(root, patterns string) []string {
	var paths []string
	for pattern := range strings.FieldsSeq(patterns) {
		names, _ := fs.Glob(os.DirFS(root), pattern) // The patterns are well formed.
		for _, name := range names {
			paths = append(paths, filepath.Join(root, name))
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
