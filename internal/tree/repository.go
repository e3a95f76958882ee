package tree

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// inheritedRules returns the rules that reach a folder from above it in its repository. A folder that they
// ignore is no part of that repository, so it inherits none.
func inheritedRules(folder string) (rules, error) {
	if isRepository(folder) {
		return rules{}.with(userIgnoreFile(folder), folder)
	}
	top, found := repositoryOf(folder)
	if !found {
		return rules{}, nil
	}
	rs, err := inheritedRules(top)
	if err != nil {
		return rules{}, err
	}
	for name := range strings.SplitSeq(strings.Trim(folder[len(top):], separator), separator) {
		if rs, err = rs.enter(top); err != nil {
			return rules{}, err
		}
		if top = filepath.Join(top, name); rs.ignores(top, true) {
			return rules{}, nil
		}
	}
	return rs, nil
}

// enter adds a folder's own rules. Like Git, it does not follow a .gitignore that is a link.
func (rs rules) enter(folder string) (_ rules, err error) {
	if isRepository(folder) {
		rs.foldCase = rs.foldCase || gitSetting(folder, "--bool", "core.ignoreCase") == "true"
		if rs, err = rs.with(filepath.Join(gitFolder(folder), "info", "exclude"), folder); err != nil {
			return rules{}, err
		}
	}
	file := filepath.Join(folder, ".gitignore")
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return rs, nil
	}
	return rs.with(file, folder)
}

// RepositoryPrefix returns the path, with slashes, from the top of its repository to an absolute folder. It is empty
// at the top, and outside any repository.
func RepositoryPrefix(folder string) string {
	top, found := repositoryOf(folder)
	if !found {
		return ""
	}
	return filepath.ToSlash(strings.Trim(folder[len(top):], separator))
}

func repositoryOf(folder string) (top string, found bool) {
	for top = folder; !isRepository(top); top = filepath.Dir(top) {
		if top == filepath.Dir(top) {
			return "", false
		}
	}
	return top, true
}

func isRepository(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil
}

// gitFolder returns where a repository keeps its settings. In a submodule or a linked work tree, files point there.
func gitFolder(top string) string {
	git := filepath.Join(top, ".git")
	git = cmp.Or(readPointer(git, "gitdir: "), git)
	return cmp.Or(readPointer(filepath.Join(git, "commondir"), ""), git)
}

// readPointer returns the path that a file holds after a prefix, or nothing if there is no such file.
func readPointer(file, prefix string) string {
	content, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	target := strings.TrimSpace(strings.TrimPrefix(string(content), prefix))
	if filepath.IsAbs(target) {
		return target
	}
	return filepath.Join(filepath.Dir(file), target)
}

// gitSetting is empty without Git or the setting. No setting makes "git config" run a program.
func gitSetting(top, kind, name string) string {
	git := exec.Command("git", "-C", top, "config", kind, name)
	git.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return !strings.HasPrefix(name, "GIT_") && !slices.Contains(gitVariables, name)
	})
	value, _ := git.Output()
	return strings.TrimSpace(string(value))
}

// gitVariables, with those that start with GIT_, are all that Git gets of the environment, so no key reaches it.
var gitVariables = []string{
	"PATH", "HOME", "XDG_CONFIG_HOME", "SUDO_UID", "DEVELOPER_DIR", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "PROGRAMDATA",
}

// userIgnoreFile returns the file of rules that the user has for all repositories. Without a setting, the file is
// in Git's usual place.
func userIgnoreFile(top string) string {
	if file := gitSetting(top, "--path", "core.excludesFile"); file != "" {
		if filepath.IsAbs(file) {
			return file
		}
		return filepath.Join(top, file)
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "ignore")
}
