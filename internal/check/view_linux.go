package check

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// systemPaths are the patterns of what every check may read. Most of /etc is left out, because
	// services and package managers keep their keys there.
	systemPaths = `usr bin sbin lib lib32 lib64 libx32 nix/store
		etc/alternatives etc/ld.so.* etc/ld-musl-* etc/passwd etc/group etc/nsswitch.conf etc/localtime etc/timezone
		etc/os-release etc/mime.types etc/protocols etc/services etc/fonts etc/terminfo etc/ssl/certs etc/ssl/openssl.cnf
		etc/crypto-policies etc/java* etc/python3* etc/perl etc/php etc/R etc/mono etc/texmf`
	// systemSettings is the /etc of programs built from source, and is hidden for the same reason.
	systemSettings = "/usr/local/etc"
)

var (
	// essentialFolders stay visible even if one is the working or home folder, as it often is for a service.
	essentialFolders = strings.Fields("/ /usr /bin /sbin /lib /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/share")
	// ownFolders are created inside the sandbox for each check, so the host's own, and their parents, cannot
	// be mounted.
	ownFolders = []string{"/proc", "/dev", "/tmp", workFolder, inputFolder}
)

// A host holds the folders and settings of this process that decide what a check may see.
type host struct {
	home, workingFolder string
	getenv              func(string) string
}

// thisHost leaves a folder's path empty if this process has no such folder.
func thisHost() host {
	workingFolder, _ := os.Getwd()
	home := os.Getenv("HOME")
	if account, err := user.Current(); home == "" && err == nil {
		home = account.HomeDir
	}
	return host{home: home, workingFolder: workingFolder, getenv: os.Getenv}
}

// A view is the part of the host's files that checks see.
type view struct {
	shown mounts
	hide  []string
}

// mounts maps a path in the sandbox to the host's real path that is mounted there. "" means an empty mount
// that hides what is under it.
type mounts map[string]string

func newView(here host, config Config, toolchains []string) (view, error) {
	private := here.workingFolder
	if slices.ContainsFunc(config.Read, func(path string) bool { return samePlace(path, private) }) {
		private = filepath.Join(private, ".env") // The user shows the project, but not Redraft's keys.
	}
	v := view{shown: mounts{}, hide: append([]string{here.home, private, systemSettings}, config.Hide...)}
	hidden := v.hidden()
	for _, path := range slices.Concat(matches("/", systemPaths), toolchains) {
		_ = v.shown.add(path, hidden) // What is missing or hidden is left out.
	}
	for _, path := range config.Read {
		if path == "" {
			continue
		}
		if err := v.shown.add(path, hidden); err != nil {
			return view{}, fmt.Errorf("REDRAFT_SANDBOX_READ has %s: %w", path, err)
		}
	}
	return v, nil
}

// hidden returns the real paths of the folders to hide. They are looked up for every check, since
// the data folder may be made after the first.
func (v view) hidden() []string {
	var folders []string
	for _, folder := range v.hide {
		if target, err := resolve(folder); folder != "" && err == nil && !slices.Contains(essentialFolders, target) {
			folders = append(folders, target)
		}
	}
	return folders
}

// options returns bubblewrap's mount options. A hidden folder is masked under every path that leads to it.
func (v view) options() []string {
	all := maps.Clone(v.shown)
	for _, folder := range v.hidden() {
		for place, source := range v.shown {
			if within(folder, source) {
				all[place+strings.TrimPrefix(folder, source)] = ""
			}
		}
	}
	return all.options()
}

// add shows a path under its own name and, if links lead elsewhere, under its real one.
func (m mounts) add(path string, hidden []string) error {
	target, err := resolve(path)
	if err != nil {
		return fmt.Errorf("%w; correct or remove it", err)
	}
	if slices.Contains(hidden, target) {
		return errors.New("checks never see the whole home or data folder; name a folder inside it")
	}
	if slices.ContainsFunc(ownFolders, func(own string) bool { return within(own, target) }) {
		return errors.New("it would cover the sandbox's own folders; name a folder inside it")
	}
	name, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	m[name], m[target] = target, target
	return nil
}

// options mounts each folder before those inside it, and skips one that a parent's mount already shows or
// hides.
func (m mounts) options() []string {
	var options, seals []string
	for _, place := range slices.Sorted(maps.Keys(m)) {
		switch source, inShown := m[place], m.shows(filepath.Dir(place)); {
		case source != "" && !inShown:
			options = append(options, "--ro-bind-try", source, place)
		case source == "" && inShown && isFile(place):
			options = append(options, "--ro-bind", os.DevNull, place)
		case source == "" && inShown:
			options = append(options, "--tmpfs", place)
			seals = append(seals, "--remount-ro", place)
		}
	}
	return append(options, seals...)
}

// shows reports whether the nearest entry at or above a path is a folder of the host.
func (m mounts) shows(path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if source, found := m[path]; found {
			return source != ""
		}
	}
	return false
}

// resolve returns the absolute path, free of links, of something that exists.
func resolve(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func samePlace(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// within reports whether path is folder or lies under it. Both are clean and absolute.
func within(path, folder string) bool {
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, "/")+"/")
}
