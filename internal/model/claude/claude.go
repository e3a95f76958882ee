// Package claude calls Claude through the Claude Code CLI, locked down so that it can only answer:
// it has no tools, runs no hooks, and reads no files.
//
// Each call is a process of its own, because a reused one leaks one job into the next.
package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/textutil"
	"github.com/redraft/redraft/tasks"
)

// restartDelay lets a passing cause of a bad start go by, such as another claude that is writing its settings.
const restartDelay = 500 * time.Millisecond

// DefaultHeadroom is the [Config.Headroom] for a user who set none.
const DefaultHeadroom = 0.1

// Config says how to run the CLI.
type Config struct {
	// Bin is the program. Empty means claude on PATH.
	Bin string
	// UseAPI lets API keys through to the CLI, which then bills the API and not the subscription.
	UseAPI bool
	// Headroom is the share of each subscription window to leave for its owner.
	Headroom float64
	// Env holds credentials, ANTHROPIC_BASE_URL, CLAUDE_CONFIG_DIR and those of a [Cloud] as NAME=VALUE.
	// The path, home, locale, proxy and the like come from this process, unless Env sets them too.
	Env []string
}

// A Model implements [model.Model].
type Model struct {
	config  Config
	name    string
	program program
	env     []string
	secrets []string
}

// modelName keeps a task's model from passing for a flag, or for syntax of cmd.exe.
var modelName = regexp.MustCompile(`^[A-Za-z0-9][\w.:/@\[\]-]*$`)

// New returns the model with this name or alias. It looks for the CLI but does not run it. An error
// is a [*model.Error] of class Stop.
func New(config Config, name string) (*Model, error) {
	if !modelName.MatchString(name) {
		return nil, unknownModel(fmt.Sprintf("%q cannot be the name of a Claude model", name))
	}
	program, err := findProgram(config.Bin)
	if err != nil {
		return nil, err
	}
	env := environment(config, os.Environ())
	return &Model{config: config, name: name, program: program, env: env, secrets: secrets(env)}, nil
}

// Call implements [model.Model]. The CLI has no temperature, so that of the request is ignored.
func (m *Model) Call(ctx context.Context, request model.Request) (model.Reply, error) {
	run, transcript := m.ask(ctx, request)
	reply := transcript.usage()
	if !m.billsAPI() {
		reply.Pause = transcript.limits.pause(m.config.Headroom, time.Now())
	}

	switch {
	case run.err != nil && ctx.Err() != nil:
		return reply, interrupted(ctx, model.TimeoutAdvice, transcript.began && transcript.result == nil)
	case transcript.lostAttachment(request):
		return reply, &model.Error{Class: model.Fail, Message: "Claude could not read an attachment (" + request.AttachmentNames() +
			"), so its answer is not used. Save the file again, smaller and with no password, or remove it"}
	case !request.WantsVerdict() && (run.stdout.overflowed || transcript.hitOutputLimit()):
		reply.Text, _ = textutil.Clip(cmp.Or(string(transcript.streamed), transcript.text()), model.MaxReplyBytes)
		reply.Truncated = true
		return reply, nil
	case run.stdout.overflowed:
		return reply, noVerdict("claude's reply was too large")
	case transcript.result == nil:
		return reply, m.classifyNoResult(run, transcript)
	case request.UserSchema && transcript.missedSchema(): // The caller tells the worker what does not fit.
	case transcript.result.IsError || run.err != nil:
		problem := m.classifyResult(request, transcript)
		if problem.Code == tasks.ReasonUsageLimit {
			reply.Pause = nil // The error already makes the account wait.
		}
		return reply, problem
	}

	text, err := transcript.answer(request)
	reply.Text, reply.Truncated = textutil.Clip(text, model.MaxReplyBytes)
	return reply, err
}

// ask runs the CLI, and once more after a bad start. Such a start costs nothing, and one alone is no reason
// to stop the account. A task's schema that the CLI cannot take is left to the prompt.
func (m *Model) ask(ctx context.Context, request model.Request) (*outcome, transcript) {
	if request.UserSchema {
		if request.Schema = withoutDraft(request.Schema); !m.program.takesSchema(request.Schema) {
			request.Schema = nil
		}
	}
	for first := true; ; first = false {
		run := m.run(ctx, m.invocation(request))
		t := parseTranscript(run.stdout.kept)
		if t.result != nil && run.killed() {
			run.err = nil // The result is whole and paid for, although the process stayed.
		}
		if request.UserSchema && request.Schema != nil && t.mayHaveRefusedSchema(run) {
			request.Schema = nil
			continue
		}
		if !first || t.began || t.result != nil || run.lacksFlag() || m.classifyExit(run).Class != model.Stop {
			return run, t
		}
		select {
		case <-time.After(restartDelay):
		case <-ctx.Done():
		}
	}
}

func interrupted(ctx context.Context, advice string, brokeOff bool) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return &model.Error{Class: model.Retry, Message: "claude did not answer before the time-out. " + advice, BrokeOff: brokeOff}
}
