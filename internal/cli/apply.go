package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/internal/tree"
	"github.com/redraft/redraft/tasks"
)

// applyOnce applies, and says what came of it.
func (a *app) applyOnce(ctx context.Context, client *redraft.Client, id string, options redraft.ApplyOptions) (redraft.ApplyResult, error) {
	options.Checking = func(files int) {
		a.err.Printf("Running the final check with %s\n", display.Count(files, "changed file"))
	}
	result, err := client.Apply(ctx, id, options)
	if result.Dir == "" {
		return result, err
	}
	verb := "Applied"
	if options.DryRun {
		verb = "Would apply"
		_, _ = a.out.Data().Write([]byte(result.Patch)) // Main reports a write that failed.
	}
	a.err.Printf("%s %s to %s, changing %s\n", verb, display.Count(len(result.Jobs), "job"), display.Clean(result.Dir), display.Count(len(result.Files), "file"))
	if prefix := tree.RepositoryPrefix(result.Dir); prefix != "" && result.Patch != "" {
		a.err.Printf("The folder is below the top of its repository, where a plain git apply skips the files. Use: git apply --directory=%s\n",
			display.Clean(shellWord(prefix)))
	}
	for _, job := range result.LeftOut {
		label := "Left out:"
		if job.SentBack {
			label = "Sent back:"
		}
		a.printUnapplied(label, job)
	}
	for _, job := range result.Undone {
		a.printUnapplied("Not put back:", job)
	}
	if len(result.Undone) > 0 {
		a.err.Printf("Put back what was undone with: redraft apply %s --again\n", id)
	}
	if result.CheckFailure != "" {
		a.err.Printf("Nothing was written: the final check fails with all the changes, and also with none. With all:\n%s\n", indented(result.CheckFailure))
	}
	return result, err
}

func (a *app) printUnapplied(label string, job redraft.UnappliedJob) {
	a.err.Printf("%s %s (%s) %s\n", a.err.Paint(display.Yellow, label), job.ID, display.Line(job.Name, 60), display.Clean(job.Reason))
	if details := strings.TrimSpace(strings.Join(job.Files, ", ") + "\n" + job.CheckOutput); details != "" {
		a.err.Printf("%s\n", indented(details))
	}
}

// shellWord quotes a path if a shell would not take it as it is.
func shellWord(path string) string {
	if !strings.ContainsFunc(path, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
	}) {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

func indented(text string) string {
	return "  " + strings.ReplaceAll(display.Clean(text), "\n", "\n  ")
}

func anySentBack(result redraft.ApplyResult) bool {
	return slices.ContainsFunc(result.LeftOut, func(job redraft.UnappliedJob) bool { return job.SentBack })
}

// applyAll is --apply. After a wait that ended with batch and waitErr, it applies, sends back and waits until
// no job can be sent back, and then prints the results.
func (a *app) applyAll(ctx context.Context, client *redraft.Client, id string, batch tasks.Batch, waitErr error, flags *followFlags) error {
	for id = pinned(id, batch); waitErr == nil; batch, waitErr = a.wait(ctx, client, id) {
		result, err := a.applyOnce(ctx, client, id, redraft.ApplyOptions{SendBack: true, WithinRetries: true})
		switch {
		case err != nil:
			a.err.Printf("The results are stored; go on with: redraft resume %s --apply\n", id)
			return err
		case anySentBack(result) || result.Unfinished > 0:
			continue
		}
		if err := a.printResults(ctx, client, id, batch, nil, flags); err != nil || len(result.LeftOut) == 0 {
			return err
		}
		a.err.Printf("%s left out of %s; see above.\n", display.Count(len(result.LeftOut), "job"), display.Clean(result.Dir))
		return exit(exitUnsuccessful)
	}
	err := a.printResults(ctx, client, id, batch, waitErr, flags)
	if batch.ID != "" && !errors.Is(waitErr, redraft.ErrNotFound) {
		a.err.Printf("Not all is applied yet; add --apply when you resume.\n")
	}
	return err
}
