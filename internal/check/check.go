// Package check runs a task's check on a draft, in a sandbox.
package check

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/redraft/redraft/internal/tree"
	"github.com/redraft/redraft/tasks"
)

const defaultTimeout = time.Minute

// Config says how checks are isolated.
type Config struct {
	// Sandbox is "bwrap" (the default), "none", or a wrapper command.
	Sandbox string
	// Read lists more folders that a check may read. Those that hold dependencies also appear in its project.
	Read []string
	// Hide lists folders that a check must not see, even under one that it may read. The home
	// folder is always hidden, and so is the working folder unless Read names it.
	Hide []string
	// CacheDir keeps unpacked projects and what Go has compiled. Without it, every check starts from nothing.
	CacheDir string
}

// A Request is one check of one draft.
type Request struct {
	// Command is for the shell. Exit 0 passes.
	Command string
	// Files maps relative names to content. The draft is one of them.
	Files map[string]string
	// Project, if set, is what Files are laid over.
	Project *Project
	// Changed lists the draft's paths, for REDRAFT_FILES.
	Changed []string
	// Timeout counts from the start of Command. Zero means a minute.
	Timeout time.Duration

	// unpacked is the cached folder with the tree of Project, or "" if there is none.
	unpacked string
}

// tree is nil, which is an empty tree, for a request without a project.
func (r Request) tree() *tree.Tree {
	if r.Project == nil {
		return nil
	}
	return r.Project.Tree
}

// A Project is the tree in which a check runs, and where to get its contents.
type Project struct {
	Tree  *tree.Tree
	Blobs tree.Blobs
	// Dir is the project's folder on the submitter's host.
	Dir string
}

// A Runner runs checks, any number at once.
type Runner struct {
	sandbox  sandbox
	projects projects
}

// A sandbox is one way to isolate a check.
type sandbox interface {
	// prepare returns the process that runs request on the files in folder, laid over its project.
	prepare(ctx context.Context, request Request, folder scratch) (*process, error)
	// advice says what to do when the sandbox does not work.
	advice() string
}

// A process is a sandbox that is ready to start.
type process struct {
	// cmd prints startLine, then runs the check.
	cmd *exec.Cmd
	// bare marks a cmd that is the check itself, and prints no startLine.
	bare bool
	// watch, if set, runs beside the check until ctx ends. It returns early with the limit that the
	// check has exceeded.
	watch func(ctx context.Context) error
	// close, if set, frees what prepare took.
	close func()
}

// New returns a Runner. It does no I/O; Probe tells whether the Runner works.
func New(config Config) *Runner {
	r := &Runner{projects: projects{cache: newProjectCache(config.CacheDir)}}
	switch setting := strings.TrimSpace(config.Sandbox); setting {
	case "", "bwrap":
		r.sandbox = newBubblewrap(config)
	case "none":
		r.sandbox = unsandboxed{read: config.Read}
	default:
		r.sandbox = wrapper(setting)
	}
	return r
}

// TrimCache removes the cached projects that no check has used for a day.
func (r *Runner) TrimCache() { r.projects.cache.trim() }

// Probe runs a trivial check. Its error names the cause and the fix.
func (r *Runner) Probe(ctx context.Context) error {
	const content = "the check sees its files"
	result, err := r.Run(ctx, Request{Command: r.printCommand() + " probe.txt", Files: map[string]string{"probe.txt": content}})
	if err != nil {
		return err
	}
	if !result.Passed || !strings.Contains(result.Output, content) {
		return r.broken(fmt.Errorf("a trial check could not read its file (exit %d): %s", result.ExitCode, summary(result.Output)))
	}
	return nil
}

func (r *Runner) printCommand() string {
	if _, onHost := r.sandbox.(unsandboxed); onHost {
		return hostPrintCommand
	}
	return "cat"
}

// Run runs one check. An error means that the sandbox is broken or that ctx ended. Whatever happens
// once the command has started is a result, so a draft cannot pose as a broken sandbox.
func (r *Runner) Run(ctx context.Context, request Request) (tasks.CheckResult, error) {
	result, err := r.run(ctx, request)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return tasks.CheckResult{}, ctx.Err()
	case errors.Is(err, errBadRequest):
		// The task itself is at fault, so its check fails. An error would pause the checks of all other tasks.
		return tasks.CheckResult{ExitCode: -1, Output: head(clean(err.Error()), maxOutput)}, nil
	case errors.As(err, new(ReadError)):
		return tasks.CheckResult{}, err
	}
	return tasks.CheckResult{}, r.broken(err)
}

var errBadRequest = errors.New("the check cannot run")

func (r *Runner) run(ctx context.Context, request Request) (tasks.CheckResult, error) {
	if len(request.Command) > maxCommand || strings.ContainsRune(request.Command, 0) {
		return tasks.CheckResult{}, fmt.Errorf("%w: its command is over %d KiB or has a NUL byte; put the script in files", errBadRequest, maxCommand>>10)
	}
	if strings.Contains(request.Command, filesVariable) && len(request.Changed) > 0 && request.variables() == nil {
		return tasks.CheckResult{}, fmt.Errorf("%w: %d paths are too many for %s; check the whole project instead", errBadRequest, len(request.Changed), filesVariable)
	}
	if request.Timeout <= 0 {
		request.Timeout = defaultTimeout
	}
	folder, err := newScratch(request)
	if err != nil {
		return tasks.CheckResult{}, err
	}
	defer folder.remove()
	var release func()
	if request.unpacked, release, err = r.projects.open(ctx, request.Project); err != nil {
		return tasks.CheckResult{}, err
	}
	defer release()
	p, err := r.sandbox.prepare(ctx, request, folder)
	if err != nil {
		if request.unpacked != "" && errors.As(err, new(ReadError)) {
			r.projects.verified.Delete(request.Project.Tree.ID) // The next check mends the cache.
		}
		return tasks.CheckResult{}, err
	}
	return p.run(ctx, request.Timeout)
}

// A setupError carries its own fix, in place of the sandbox's general advice.
type setupError struct{ error }

func (r *Runner) broken(cause error) error {
	if _, hasFix := errors.AsType[setupError](cause); hasFix {
		return fmt.Errorf("the sandbox for checks does not work: %w", cause)
	}
	return fmt.Errorf("the sandbox for checks does not work: %w; %s", cause, r.sandbox.advice())
}

// otherSandboxes is appended to the advice when bubblewrap is not available.
const otherSandboxes = "set REDRAFT_SANDBOX to a wrapper command such as docker run (see docs/checks.md), " +
	"or to none to run models' code with your own rights"
