package apply

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/redraft/redraft/internal/change"
	"github.com/redraft/redraft/internal/check"
	"github.com/redraft/redraft/internal/loop"
	"github.com/redraft/redraft/internal/tree"
)

// finalCheckTimeout leaves room for a whole project's tests.
const finalCheckTimeout = 30 * time.Minute

// Sandboxed returns the FinalCheck that runs a command in the sandbox. It calls starting, if set, before each run.
func Sandboxed(runner *check.Runner, command string, starting func(files int)) FinalCheck {
	return func(ctx context.Context, dir string) (CheckFunc, error) {
		if err := runner.Probe(ctx); err != nil {
			return nil, err
		}
		project, err := copyProject(dir)
		if err != nil {
			return nil, err
		}
		return func(ctx context.Context, set change.Set) (string, error) {
			if starting != nil {
				starting(len(set))
			}
			files := set.Files()
			result, err := runner.Run(ctx, check.Request{
				Command: command, Project: project, Files: files, Changed: slices.Sorted(maps.Keys(files)), Timeout: finalCheckTimeout,
			})
			if err != nil || result.Passed {
				return "", err
			}
			failed := loop.Check{ExitCode: result.ExitCode, TimedOut: result.TimedOut, Seconds: result.Seconds}
			return failed.Summary(result.Output), nil
		}, nil
	}
}

// copyProject reads a folder into memory, so that every run of the check sees the same files.
func copyProject(dir string) (*check.Project, error) {
	var mu sync.Mutex
	contents := map[string][]byte{}
	scanned, err := tree.Scan(dir, func(hash string, content []byte) error {
		mu.Lock()
		defer mu.Unlock()
		contents[hash] = slices.Clone(content)
		return nil
	})
	blobs := func(_ context.Context, hashes []string, each func(string, []byte) error) error {
		for _, hash := range hashes {
			if err := each(hash, contents[hash]); err != nil {
				return err
			}
		}
		return nil
	}
	return &check.Project{Tree: scanned, Blobs: blobs, Dir: dir}, err
}
