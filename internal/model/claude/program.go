package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/tasks"
)

// A program is a way to start the CLI.
type program struct {
	path string
	// script is the CLI's JavaScript file, when path is node.
	script string
	// batch is the CLI's batch file, when path is cmd.exe.
	batch string
}

func findProgram(bin string) (program, error) {
	path, err := exec.LookPath(cmp.Or(bin, "claude"))
	if err == nil {
		path, err = filepath.Abs(path) // The CLI runs in another folder.
	}
	switch {
	case err != nil && bin != "":
		return program{}, model.Stopf(tasks.ReasonSetup, "REDRAFT_CLAUDE_BIN is %q, which is not a program. Set it to the path of claude, or unset it", bin)
	case err != nil:
		return program{}, model.Stopf(tasks.ReasonSetup, "claude is not on PATH. Install Claude Code (npm install -g @anthropic-ai/claude-code) "+
			"and log in, set REDRAFT_CLAUDE_BIN to its path, or name another provider's model in REVIEWER_MODEL and WORKER_MODEL")
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".cmd", ".bat":
		return fromBatchFile(path)
	case ".ps1": // What PowerShell's Get-Command finds.
		return program{}, model.Stopf(tasks.ReasonSetup, "%s runs only in PowerShell. Set REDRAFT_CLAUDE_BIN to the claude.cmd beside it, or unset it", path)
	default:
		return program{path: path}, nil
	}
}

// shimTarget finds what the claude.cmd of npm, pnpm or Yarn starts: "%dp0%\...\claude.exe" %*.
var shimTarget = regexp.MustCompile(`(?i)"%~?dp0%?\\?([^"%]+\.(?:exe|[cm]?js))"\s+%\*`)

// shellSyntax is what cmd.exe acts on in a command line.
const shellSyntax = `&|<>^%!()`

// fromBatchFile starts a batch file's target directly where it can, because cmd.exe parses arguments again
// by rules of its own. Any other batch file is run through cmd.exe, with arguments that it leaves alone.
func fromBatchFile(path string) (program, error) {
	if text, err := os.ReadFile(path); err == nil {
		if match := shimTarget.FindSubmatch(text); match != nil {
			target := filepath.Join(filepath.Dir(path), strings.ReplaceAll(string(match[1]), `\`, "/"))
			if direct, ok := fromShimTarget(filepath.Dir(path), target); ok {
				return direct, nil
			}
		}
	}
	if strings.ContainsAny(path, "&^%!") {
		return program{}, model.Stopf(tasks.ReasonSetup, "cmd.exe cannot safely run %s. Set REDRAFT_CLAUDE_BIN to the path of claude.exe", path)
	}
	return program{path: cmp.Or(os.Getenv("ComSpec"), "cmd.exe"), batch: path}, nil
}

func fromShimTarget(shimFolder, target string) (program, bool) {
	if _, err := os.Stat(target); err != nil {
		return program{}, false
	}
	if strings.EqualFold(filepath.Ext(target), ".exe") {
		return program{path: target}, true
	}
	for _, candidate := range []string{filepath.Join(shimFolder, "node.exe"), "node"} {
		if node, err := exec.LookPath(candidate); err == nil {
			return program{path: node, script: target}, true
		}
	}
	return program{}, false
}

func (p program) viaShell() bool { return p.batch != "" }

// args returns the arguments that come before the CLI's own.
func (p program) args() []string {
	switch {
	case p.script != "":
		return []string{p.script}
	case p.viaShell():
		// With "call" first, cmd.exe does not strip the quotes from a path that has spaces.
		return []string{"/d", "/c", "call", p.batch}
	default:
		return nil
	}
}

// jsonArgument returns JSON as one line. For cmd.exe, it also writes spaces and shell syntax as
// \u escapes. Compact JSON has those only inside strings, so its meaning stays the same.
func (p program) jsonArgument(value json.RawMessage) string {
	var compact bytes.Buffer
	if json.Compact(&compact, value) == nil {
		value = compact.Bytes()
	}
	if !p.viaShell() {
		return string(value)
	}
	var escaped strings.Builder
	for _, r := range string(value) {
		if r > ' ' && r <= '~' && !strings.ContainsRune(shellSyntax, r) {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
