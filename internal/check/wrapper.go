package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// A wrapper is the user's command for isolating a check. It is started in the check's folder, with
// "sh -c SCRIPT COMMAND" added to its arguments.
type wrapper string

// wrapperMargin keeps a wrapper's own time limit from ending a check before ours does.
const wrapperMargin = 5 * time.Second

func (w wrapper) prepare(ctx context.Context, request Request, folder scratch) (*process, error) {
	if err := request.copyProject(ctx, folder); err != nil {
		return nil, err
	}
	words, err := splitWords(string(w))
	if err != nil {
		return nil, err
	}
	// Values go in after the split, so that a space in a path stays inside its word.
	values := strings.NewReplacer(
		"{dir}", folder.files(),
		"{seconds}", strconv.Itoa(int((request.Timeout + wrapperMargin).Seconds())),
		"{user}", fmt.Sprintf("%d:%d", max(0, os.Getuid()), max(0, os.Getgid()))) // Windows has -1.
	for i, word := range words {
		words[i] = values.Replace(word)
	}
	program, err := exec.LookPath(words[0])
	if err != nil {
		return nil, err
	}
	if program, err = filepath.Abs(program); err != nil {
		return nil, err
	}
	cmd := exec.Command(program, append(words[1:], "sh", "-c", exportScript(request.variables())+startScript, request.Command)...)
	cmd.Dir, cmd.Env = folder.files(), append(hostEnvironment(), inherit(os.Getenv, containerVariables)...)
	return &process{cmd: cmd}, nil
}

func (wrapper) advice() string {
	return "REDRAFT_SANDBOX must be bwrap, none, or a command that runs its further arguments " +
		"in the folder {dir} (see docs/checks.md)"
}

// splitWords splits at spaces outside quotes. A backslash is an ordinary character, as in the paths
// of Windows.
func splitWords(line string) ([]string, error) {
	var words []string
	var quote rune
	inWord := false
	for _, r := range line {
		if quote == 0 && unicode.IsSpace(r) {
			inWord = false
			continue
		}
		if !inWord {
			words, inWord = append(words, ""), true
		}
		switch {
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 && r == quote:
			quote = 0
		default:
			words[len(words)-1] += string(r)
		}
	}
	if quote != 0 {
		return nil, errors.New("the wrapper command has an unclosed quote")
	}
	return words, nil
}

// unsandboxed runs a check with the user's own rights. It prints no startLine: cmd.exe parses a whole
// line before it runs any of it, so one task's syntax error would pass for a broken sandbox.
type unsandboxed struct{ read []string }

func (u unsandboxed) prepare(ctx context.Context, request Request, folder scratch) (*process, error) {
	if err := request.copyProject(ctx, folder); err != nil {
		return nil, err
	}
	offered := findDependencies(u.read, request)
	if err := offered.link(folder.files()); err != nil {
		return nil, setupError{fmt.Errorf("a folder of REDRAFT_SANDBOX_READ cannot be linked into the project: %w", err)}
	}
	cmd := hostShell(request.Command)
	cmd.Dir = folder.files()
	cmd.Env = slices.Concat(hostEnvironment(), request.variables(), offered.activate(folder.files(), os.Getenv("PATH")))
	return &process{cmd: cmd, bare: true}, nil
}

func (unsandboxed) advice() string { return "make sure that the system's shell can be started" }
