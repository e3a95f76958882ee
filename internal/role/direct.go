package role

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/draft"
	"github.com/redraft/redraft/internal/fault"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/prompt"
	"github.com/redraft/redraft/internal/spec"
	"github.com/redraft/redraft/internal/stage"
	"github.com/redraft/redraft/internal/taskpath"
	"github.com/redraft/redraft/tasks"
)

// Review asks the reviewer about a text, in this process and with no record.
func (m *Models) Review(ctx context.Context, task tasks.Spec, text string) (verdict tasks.Verdict, err error) {
	switch err := spec.ValidateTask(task); {
	case err != nil:
		return verdict, fault.Invalid(err)
	case strings.TrimSpace(text) == "":
		return verdict, fault.Invalidf("the text to review is empty")
	case len(text) > model.MaxReplyBytes:
		return verdict, fault.Invalidf("the text to review is over 4 MiB; review it in parts")
	}
	brief, err := readBrief(task)
	if err != nil {
		return verdict, err
	}
	attachments, err := readAttachments(&brief)
	if err != nil {
		return verdict, fault.Invalid(err)
	}
	text, flaw := stage.Conform(task, text)
	if flaw != "" {
		return tasks.Verdict{Feedback: "The text cannot be used: " + flaw + "."}, nil
	}
	request := prompt.Review(brief, text, false)
	request.ReasoningEffort, request.Attachments = task.ReviewEffort, attachments
	err = m.ask(ctx, task.Reviewer, request, func(reply model.Reply) (err error) {
		verdict, err = stage.Verdict(reply, text)
		return err
	})
	return verdict, err
}

// Decide asks the reviewer's model a question, in this process and with no record.
func (m *Models) Decide(ctx context.Context, question, background string) (answer string, err error) {
	if strings.TrimSpace(question) == "" {
		return "", fault.Invalidf("the question is empty")
	}
	err = m.ask(ctx, "", prompt.Decide(question, background), func(reply model.Reply) error {
		answer = draft.Extract(reply.Text, "")
		if flaw := stage.Flaw(reply, answer); flaw != "" {
			return &model.Error{Class: model.Retry, Answered: true, Message: "the reviewer gave no answer: " + flaw}
		}
		return nil
	})
	return answer, err
}

// readBrief reads a task's context files from disk.
func readBrief(task tasks.Spec) (prompt.Brief, error) {
	brief := prompt.Brief{Spec: task}
	for _, path := range task.ContextFiles {
		text, err := spec.ReadContext("", path)
		if err != nil {
			return brief, fault.Invalid(err)
		}
		brief.Context = append(brief.Context, prompt.Document{Name: path, Text: text})
	}
	return brief, nil
}

// readAttachments reads a task's attachments from disk, within the limits of a job, and gives brief their plain names.
func readAttachments(brief *prompt.Brief) (files []model.Attachment, err error) {
	folder, size := taskpath.Of(tasks.Submission{}), 0
	if brief.Attachments, err = folder.Attachments(brief.Attachments, nil); err != nil {
		return nil, err
	}
	for _, name := range brief.Attachments {
		file, err := folder.ReadAttachment(name)
		size += len(file.Data)
		if err := cmp.Or(err, taskpath.CheckAttached(name, size)); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// ask calls the named model, or the reviewer's own, until take accepts a reply. Someone is waiting, so it
// tries only a few times, and sits out only short waits.
func (m *Models) ask(ctx context.Context, name string, request model.Request, take func(model.Reply) error) error {
	const tries, longestWait = 4, time.Minute
	target, err := m.Target(tasks.StageReview, name)
	if err != nil {
		return fault.Invalid(err)
	}
	for try, lastError := 0, ""; ; try++ {
		reply, err := m.Call(ctx, tasks.StageReview, target, stage.AskAgain(request, lastError, try))
		if err == nil {
			err = take(reply)
		}
		failure, _ := errors.AsType[*model.Error](err)
		switch {
		case failure == nil || failure.Class == model.Fail:
			return err
		case failure.Class == model.Stop:
			return fault.NeedsPerson(err)
		case failure.After > longestWait:
			return fmt.Errorf("%w; try again in %v", err, failure.After.Round(time.Minute))
		case try+1 == tries:
			return err
		}
		lastError = failure.Message
		select {
		case <-time.After(cmp.Or(failure.After, time.Second<<try)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
