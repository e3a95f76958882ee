package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/settings"
)

var errNotSaved = errors.New("the editor did not save the file, so nothing was approved; " +
	`an editor that opens a window must wait for it, as in EDITOR="code --wait"`)

// editInFile has a person edit text in a new temporary file. It returns the file's path if they saved it,
// even with an error, and the caller then removes it.
func editInFile(ctx context.Context, text, extension string) (path string, err error) {
	file, err := os.CreateTemp("", "redraft-*"+extension)
	if err != nil {
		return "", err
	}
	path = file.Name()
	_, err = file.WriteString(text)
	before := time.Now().Add(-time.Minute) // So that a save shows, however coarse the disk's clock.
	if err := errors.Join(err, file.Close(), os.Chtimes(path, before, before)); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	err = runEditor(ctx, path)
	if info, statErr := os.Stat(path); statErr != nil || !info.ModTime().After(before.Add(2*time.Second)) {
		os.Remove(path)
		return "", cmp.Or(err, errNotSaved)
	}
	return path, err
}

// runEditor lets the shell split $VISUAL or $EDITOR, as Git does. The editor gets none of Redraft's keys, and
// is not killed by an interrupt, which would lose what was typed.
func runEditor(ctx context.Context, path string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	args := []string{"/bin/sh", "-c", cmp.Or(editor, "vi") + ` "$@"`, "sh", path}
	if runtime.GOOS == "windows" {
		args = append(windowsWords(cmp.Or(editor, "notepad")), path)
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	ours := settings.Names()
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(ours, name)
	})
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor failed (%w), so nothing was approved; check $VISUAL and $EDITOR", err)
	}
	return nil
}

// windowsWords splits a command whose program may stand in quotes.
func windowsWords(command string) []string {
	if quoted, found := strings.CutPrefix(command, `"`); found {
		program, rest, _ := strings.Cut(quoted, `"`)
		return append([]string{program}, strings.Fields(rest)...)
	}
	return strings.Fields(command)
}
