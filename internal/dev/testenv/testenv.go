// Package testenv holds what tests share, and finds the real programs that some need. A test skips
// where one is missing, except in CI, where a skip would hide a broken install.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Need returns the path of a program on PATH.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" is not on PATH")
	}
	return path
}

// RealClaude returns the private copy of the Claude Code CLI that REDRAFT_TEST_CLAUDE_BIN names.
// It never looks on PATH, where it would find someone's logged-in copy.
func RealClaude(t testing.TB) string {
	t.Helper()
	path := os.Getenv("REDRAFT_TEST_CLAUDE_BIN")
	if path == "" {
		Missing(t, "REDRAFT_TEST_CLAUDE_BIN is not set")
	}
	return path
}

// Missing skips a test that cannot run here. In CI, where every real program is installed, it fails the test.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}
