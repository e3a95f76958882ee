package tree_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/tree"
)

// project writes files into a new folder, for a user who has no Git settings.
func project(t *testing.T, files map[string]string) string {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	dir := t.TempDir()
	for name, content := range files {
		testenv.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		testenv.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

func list(t *testing.T, dir string) []string {
	paths, err := tree.List(dir)
	testenv.Must(t, err)
	return paths
}

func TestListAgreesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	files := map[string]string{
		".gitignore": "\ufeff*.log\r\n!keep.log\n/top\nbuild/\n!build/in\ndocs/**\n!docs/a\n**/gen/x\n\\#hash\n#note\n" +
			"{a,b}\nspace  \nv[[:digit:]]\n[!a-y]z\nsub/**/deep\n[broken\n",
		"sub/.gitignore": "!other.log\n/local\n*.t?p\n", ".git/info/exclude": "mine\n",
	}
	for name := range strings.FieldsSeq("a x.log keep.log other.log top build/in docs/a docs/b gen/x gen/y #hash #note {a,b} " +
		"space v1 vv zz az deep m/n/deep local x.tmp mine m/build [broken") {
		files[name], files["sub/"+name] = "", ""
	}
	dir := project(t, files)
	testenv.Must(t, exec.Command("git", "init", "-q", dir).Run())
	testenv.Must(t, os.WriteFile(filepath.Join(os.Getenv("HOME"), ".gitconfig"), []byte("[core]\nexcludesFile = ~/ignore\n"), 0o644))
	testenv.Must(t, os.WriteFile(filepath.Join(os.Getenv("HOME"), "ignore"), []byte("vv\n"), 0o644))
	for _, folder := range []string{dir, filepath.Join(dir, "sub"), filepath.Join(dir, "sub", "m")} {
		out, err := exec.Command("git", "-C", folder, "ls-files", "--others", "--exclude-standard").Output()
		testenv.Must(t, err)
		testenv.Same(t, list(t, folder), slices.Sorted(strings.FieldsSeq(string(out))))
	}
}

func TestRulesFromAboveStopAtTheRepository(t *testing.T) {
	t.Setenv("PATH", "")
	dir := project(t, map[string]string{
		".gitignore": "a\n", "plain/a": "", "main/.git/info/exclude": "b\n", "main/.git/worktrees/w/commondir": "../..\n",
		"linked/.git": "gitdir: ../main/.git/worktrees/w\n", "linked/a": "", "linked/b": "", "main/.gitignore": "*\n", "main/own/a": "",
	})
	for _, folder := range []string{"plain", "linked", "main/own"} {
		testenv.Same(t, list(t, filepath.Join(dir, folder)), []string{"a"})
	}
}

func TestScanTakesEachBlobOnceAndNothingPrivate(t *testing.T) {
	outside := project(t, map[string]string{"secret": "secret"})
	dir := project(t, map[string]string{"a": "same", "a.b/c": "same", ".env": "key", "d/.env.local": "key", "d/.git/config": "key"})
	testenv.Must(t, os.Symlink(outside, filepath.Join(dir, "link")))
	var blobs []string
	scanned, err := tree.Scan(dir, func(_ string, content []byte) error {
		blobs = append(blobs, string(content))
		return nil
	})
	testenv.Must(t, err)
	testenv.Same(t, blobs, []string{"same", outside})
	testenv.Same(t, list(t, dir), []string{"a", "a.b/c"})
	decoded, err := tree.Decode(scanned.Encode())
	testenv.Must(t, err)
	testenv.Same(t, decoded, scanned)

	testenv.Must(t, os.Chmod(filepath.Join(dir, "a"), 0o700))
	if changed, err := tree.Scan(dir, nil); err != nil || changed.ID == scanned.ID {
		t.Errorf("a new mode did not change the id: %v", err)
	}
	if empty, err := tree.Scan(filepath.Join(dir, "missing"), nil); err != nil || empty == nil || len(empty.Entries) > 0 {
		t.Errorf("a missing folder gave %v, %v", empty, err)
	}
}

func TestScanRefusesBeforeItReads(t *testing.T) {
	large := project(t, map[string]string{"a": "x", "data/set.bin": ""})
	testenv.Must(t, os.Truncate(filepath.Join(large, "data/set.bin"), 300<<20))
	cases := map[string]string{`"data/" (300 MiB)`: large}
	if twins := project(t, map[string]string{"Readme": "", "README": ""}); len(list(t, twins)) == 2 {
		cases["differ only in case"] = twins
	}
	for want, dir := range cases {
		_, err := tree.Scan(dir, func(string, []byte) error { return errors.New("a file was read") })
		if !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRulesFoldCaseWhereGitDoes(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	dir := project(t, map[string]string{".gitignore": "*.pem\nKeys/\n", "sub/Server.PEM": "", "sub/keys/a": "", "sub/b": ""})
	testenv.Must(t, exec.Command("git", "init", "-q", dir).Run())
	for setting, want := range map[string][]string{"yes": {"b"}, "no": {"Server.PEM", "b", "keys/a"}} {
		testenv.Must(t, exec.Command("git", "-C", dir, "config", "core.ignoreCase", setting).Run())
		testenv.Same(t, list(t, filepath.Join(dir, "sub")), want)
	}
}

func TestTheStoresFilesAreLeftOut(t *testing.T) {
	dir := project(t, map[string]string{"data/redraft.db": "", "data/redraft.db-wal": "", "redraft.db-shm": "", "redraft.dbml": ""})
	testenv.Same(t, list(t, dir), []string{"redraft.dbml"})
}

func TestThePrefixLeadsFromTheTopOfTheRepository(t *testing.T) {
	dir := project(t, map[string]string{".git/HEAD": "", "a/b/c": ""})
	testenv.Same(t, tree.RepositoryPrefix(dir), "")
	testenv.Same(t, tree.RepositoryPrefix(filepath.Join(dir, "a", "b")), "a/b")
}
