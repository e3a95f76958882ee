package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/taskfile"
	"github.com/redraft/redraft/tasks"
)

// inputFlags are what run and enqueue share.
type inputFlags struct {
	file, rows string
	sheet      string
	encoding   string
	defaults   tasks.Spec
	batch      tasks.Submission
	key        string
	dryRun     bool
}

func (f *inputFlags) addTo(cmd *cobra.Command) {
	cmd.Args = f.checkArgs
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.VarP(pathFlag(&f.file), "file", "f", "a task `FILE`: YAML, JSON, JSONL, CSV, TSV, .xlsx or text; - is stdin")
	flags.Var(pathFlag(&f.rows), "rows", "repeat the task or pipeline for each row of this `FILE`, filling in {{column}}")
	flags.StringVar(&f.sheet, "sheet", "", "read the sheet of this `NAME` from a workbook, in place of the first visible one")
	flags.StringVar(&f.encoding, "encoding", "", "read a task file or rows that are not Unicode in the encoding of this `NAME`, such as windows-1250")
	addFieldFlags(flags, spec.TaskFields, &f.defaults)
	addFieldFlags(flags, spec.BatchFields, &f.batch)
	flags.StringVar(&f.key, "key", "", "submit only once: a `KEY` that was used before returns that batch")
	flags.BoolVar(&f.dryRun, "dry-run", false, "validate and show the first prompts; store and call nothing")
}

func (f *inputFlags) checkArgs(cmd *cobra.Command, args []string) error {
	switch {
	case f.file != "" && len(args) > 0:
		return errors.New("give a task or -f FILE, not both")
	case f.file != "":
		return nil
	case len(args) == 0:
		return errors.New("give a task in quotes, or a task file with -f FILE")
	case args[0] == "-":
		return errors.New(`"-" is no task; to read tasks from stdin, use: -f -`)
	}
	// Paying for a draft of "tasks.yaml" is never what was meant.
	if info, err := os.Stat(args[0]); err == nil && info.Mode().IsRegular() && strings.Contains(args[0], ".") {
		return fmt.Errorf("%s is a file; to run the tasks in it, use: -f %[1]s", args[0])
	}
	return arguments("the task")(cmd, args)
}

// loadInput validates the whole input. The caller closes it.
func (a *app) loadInput(ctx context.Context, f *inputFlags, args []string) (*taskfile.Input, error) {
	options := taskfile.Options{File: f.file, Rows: f.rows, Sheet: f.sheet, Stdin: os.Stdin, Encoding: f.encoding, Defaults: f.defaults, Batch: f.batch}
	if len(args) > 0 {
		options.Task = args[0]
	}
	input, err := readInput(ctx, func() (*taskfile.Input, error) { return taskfile.Load(options) })
	if err != nil {
		return nil, err
	}
	for _, note := range input.Notes {
		a.err.Warn(note)
	}
	if len(args) > 0 && f.rows != "/dev/stdin" && hasUnreadText(os.Stdin) {
		a.err.Warn("the text on stdin is not used; to show it to the models, add: --context-file -")
	}
	input.Key = f.key
	return input, nil
}
