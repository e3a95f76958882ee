package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/redraft/redraft"
	"github.com/redraft/redraft/internal/charset"
	"github.com/redraft/redraft/internal/cli/display"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/tasks"
)

func (a *app) approveFile(ctx context.Context, client *redraft.Client, id, file string, seen redraft.JudgeOptions) error {
	text, err := readEdit(ctx, file)
	if err != nil {
		return err
	}
	if err := client.Edit(ctx, id, redraft.EditOptions{Text: text, Digest: seen.Digest, Attempt: seen.Attempt}); err != nil {
		return err
	}
	return a.confirmEdit(ctx, client, id)
}

// approveInEditor has a person edit the draft, and approves the result unless the job has got another draft meanwhile.
// If the edit cannot be stored, the person's file is kept.
func (a *app) approveInEditor(ctx context.Context, client *redraft.Client, id string, seen redraft.JudgeOptions) error {
	job, err := client.Job(ctx, id)
	if err != nil {
		return err
	}
	edit, err := client.PrepareEdit(ctx, job.ID)
	if err != nil {
		return err
	}
	edit.Digest, edit.Attempt = cmp.Or(seen.Digest, edit.Digest), cmp.Or(seen.Attempt, edit.Attempt)
	file, err := editInFile(ctx, edit.Text, extensionOf(job))
	if file == "" {
		return err
	}
	endedInNewline := strings.HasSuffix(edit.Text, "\n")
	if err == nil {
		edit.Text, err = readEdit(ctx, file)
	}
	if !endedInNewline { // Most editors add one unasked.
		edit.Text = strings.TrimSuffix(strings.TrimSuffix(edit.Text, "\n"), "\r")
	}
	if err == nil {
		err = client.Edit(ctx, job.ID, edit)
	}
	if err != nil {
		a.err.Printf("Your text is kept in %s; use it with: redraft approve %s --file %[1]s\n", display.Clean(file), job.ID)
		return err
	}
	os.Remove(file)
	return a.confirmEdit(ctx, client, job.ID)
}

// extensionOf lets an editor choose its syntax.
func extensionOf(job tasks.Job) string {
	switch extension := path.Ext(job.OutputFile); {
	case extension != "" && !strings.Contains(extension, "*"):
		return extension
	case len(job.OutputSchema) > 0:
		return ".json"
	case job.Files != nil:
		return ".md"
	}
	return ".txt"
}

// readEdit is [readText] for a text that will be a result, so it refuses what is in no known encoding.
func readEdit(ctx context.Context, file string) (string, error) {
	return readInput(ctx, func() (string, error) {
		text, err := readText(file)
		if err != nil || len(text) > spec.MaxTaskBytes {
			return text, err
		}
		if _, err := charset.Detect(strings.NewReader(text)); err != nil {
			return "", fmt.Errorf("%s: %w", file, err)
		}
		return text, nil
	})
}

// confirmEdit says what came of an edit that has been stored.
func (a *app) confirmEdit(ctx context.Context, client *redraft.Client, id string) error {
	switch job, err := client.Job(ctx, id); {
	case err != nil: // An error now would say that it is not stored.
		a.err.Printf("Your text is stored.\n")
	case job.State == tasks.Held:
		a.err.Printf("%s\nThe job is held, with your text. Mend it with: redraft approve %s --edit\n", display.Clean(job.Feedback), job.ID)
		return exit(exitNeedsPerson)
	case job.State == tasks.Approved:
		a.confirmVerdict(ctx, client, id, "Approved, with your text.")
	default:
		a.confirmVerdict(ctx, client, id, "Your text is stored, and will be approved once it passes the check.")
	}
	return nil
}
