//go:build unix

package tree_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
)

func TestGitGetsItsOwnVariablesAndNoKey(t *testing.T) {
	dir, bin := project(t, map[string]string{".git/HEAD": "", "a": ""}), t.TempDir()
	testenv.Must(t, os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\nexport -p >\"$0.env\"\n"), 0o755))
	t.Setenv("PATH", bin)
	t.Setenv("GIT_CONFIG_GLOBAL", "mine")
	t.Setenv("REDRAFT_WEBHOOK_SECRET", "made-up")
	list(t, dir)
	env, err := os.ReadFile(filepath.Join(bin, "git.env"))
	testenv.Must(t, err)
	for name, want := range map[string]bool{"HOME": true, "GIT_CONFIG_GLOBAL": true, "REDRAFT_WEBHOOK_SECRET": false} {
		if got := strings.Contains(string(env), " "+name+"="); got != want {
			t.Errorf("that git gets %s is %t", name, got)
		}
	}
}
