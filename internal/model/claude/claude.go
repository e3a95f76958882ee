// Package claude calls Claude through the Claude Code CLI, locked down so that it can only answer:
// it has no tools, runs no hooks, and reads no files.
//
// Each call is a process of its own, because a reused one leaks one job into the next.
package claude

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/redraft/redraft/internal/child"
	"github.com/redraft/redraft/internal/model"
	"github.com/redraft/redraft/internal/textutil"
	"github.com/redraft/redraft/tasks"
)

const (
	// maxStdout holds a reply of MaxReplyBytes, which the CLI prints up to three times, escaped.
	maxStdout = 16 * model.MaxReplyBytes
	maxStderr = 16 << 10
)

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
	// Env holds credentials, ANTHROPIC_BASE_URL and CLAUDE_CONFIG_DIR as NAME=VALUE. The path, home,
	// locale, proxy and the like come from this process, unless Env sets them too.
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
	run := m.run(ctx, m.invocation(request))
	transcript := parseTranscript(run.stdout.kept)
	reply := transcript.usage()
	if !m.hasAPIKey() {
		reply.Pause = transcript.limits.pause(m.config.Headroom, time.Now())
	}

	switch {
	case run.err != nil && ctx.Err() != nil:
		return reply, interrupted(ctx, model.TimeoutAdvice, transcript.began && transcript.result == nil)
	case len(request.Schema) == 0 && (run.stdout.overflowed || transcript.hitOutputLimit()):
		reply.Text, _ = textutil.Clip(transcript.text(), model.MaxReplyBytes)
		reply.Truncated = true
		return reply, nil
	case run.stdout.overflowed:
		return reply, noVerdict("claude's reply was too large")
	case transcript.result == nil:
		return reply, m.classifyNoResult(run, transcript)
	case transcript.result.IsError || run.err != nil:
		problem := m.classifyResult(request, transcript)
		if problem.Code == tasks.ReasonUsageLimit {
			reply.Pause = nil // The error already makes the account wait.
		}
		return reply, problem
	}

	text := transcript.result.Result
	if len(request.Schema) > 0 {
		if text = string(transcript.result.StructuredOutput); text == "" || text == "null" {
			return reply, noVerdict("claude answered without structured output")
		}
	}
	reply.Text, reply.Truncated = textutil.Clip(text, model.MaxReplyBytes)
	return reply, nil
}

// An outcome is what one run of the CLI left.
type outcome struct {
	stdout, stderr boundedBuffer
	err            error
}

// run starts the CLI in an empty folder and waits for it. When ctx ends, its whole tree is killed.
func (m *Model) run(ctx context.Context, in invocation) *outcome {
	out := &outcome{stdout: boundedBuffer{limit: maxStdout}, stderr: boundedBuffer{limit: maxStderr}}
	scratch, err := os.MkdirTemp("", "redraft-claude-")
	if err != nil {
		out.err = err
		return out
	}
	defer os.RemoveAll(scratch)

	cmd := exec.Command(m.program.path, append(m.program.args(), in.args...)...)
	cmd.Dir = filepath.Join(scratch, "empty")
	cmd.Env = append(in.env, m.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(in.stdin), &out.stdout, &out.stderr

	out.err = os.Mkdir(cmd.Dir, 0o700)
	if out.err == nil && in.systemFile != "" {
		out.err = os.WriteFile(filepath.Join(cmd.Dir, systemFilePath), []byte(in.systemFile), 0o600)
	}
	if out.err == nil {
		out.err = child.Run(ctx, cmd)
	}
	return out
}

// A boundedBuffer keeps the first limit bytes and discards the rest, so that the child never blocks.
type boundedBuffer struct {
	limit      int
	kept       []byte
	overflowed bool
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	room := min(len(data), b.limit-len(b.kept))
	b.kept = append(b.kept, data[:room]...)
	b.overflowed = b.overflowed || room < len(data)
	return len(data), nil
}

func interrupted(ctx context.Context, advice string, brokeOff bool) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return &model.Error{Class: model.Retry, Message: "claude did not answer before the time-out. " + advice, BrokeOff: brokeOff}
}
