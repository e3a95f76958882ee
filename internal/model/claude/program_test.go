package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redraft/redraft/internal/model"
)

// install writes programs under a new folder, which it returns. None of them is run.
func install(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "Program Files")
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestAPackageManagersShimIsBypassed(t *testing.T) {
	t.Parallel()
	folder := install(t, map[string]string{
		"claude.exe": "", "node.exe": "", "pkg/bin/claude.exe": "", "pkg/cli.js": "",
		"native.cmd": "@ECHO off\r\nSET dp0=%~dp0\r\n\"%dp0%\\pkg\\bin\\claude.exe\"   %*\r\n",
		"script.CMD": "IF EXIST \"%~dp0\\node.exe\" (\r\n  \"%~dp0\\node.exe\"  \"%~dp0\\pkg\\cli.js\" %*\r\n)",
	})
	for name, want := range map[string]program{
		"claude.exe": {path: filepath.Join(folder, "claude.exe")},
		"native.cmd": {path: filepath.Join(folder, "pkg/bin/claude.exe")},
		"script.CMD": {path: filepath.Join(folder, "node.exe"), script: filepath.Join(folder, "pkg/cli.js")},
	} {
		if got, err := findProgram(filepath.Join(folder, name)); err != nil || got != want {
			t.Errorf("%s: got %+v, %v, want %+v", name, got, err, want)
		}
	}
}

func TestAnyOtherBatchFileGetsArgumentsThatSurviveTheShell(t *testing.T) {
	t.Parallel()
	bin := filepath.Join(install(t, map[string]string{"claude.cmd": "@wsl claude %*"}), "claude.cmd")
	m, err := New(Config{Bin: bin}, "sonnet")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"/d", "/c", "call", bin}, m.program.args()); diff != "" {
		t.Error(diff)
	}
	in := m.invocation(model.Request{System: "Say \"hi\" & %PATH%\nplease", Schema: verdictSchema})
	for _, arg := range in.args {
		if strings.ContainsAny(arg, shellSyntax+" \t\r\n") {
			t.Errorf("cmd.exe would act on %q", arg)
		}
	}
	var got, want any
	if err := json.Unmarshal([]byte(in.args[slices.Index(in.args, "--json-schema")+1]), &got); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(verdictSchema, &want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the schema changed:\n%s", diff)
	}
}

func TestAScriptThatCannotBeRunIsRefused(t *testing.T) {
	t.Parallel()
	for name, fix := range map[string]string{"R&D/claude.cmd": "claude.exe", "claude.ps1": "claude.cmd"} {
		_, err := findProgram(filepath.Join(install(t, map[string]string{name: ""}), name))
		if got := classified(t, err); got.Class != model.Stop || !strings.Contains(got.Message, fix) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
