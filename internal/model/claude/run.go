package claude

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/redraft/redraft/internal/child"
	"github.com/redraft/redraft/internal/model"
)

const (
	// maxStdout holds a reply of MaxReplyBytes, which the CLI prints up to three times, escaped.
	maxStdout = 16 * model.MaxReplyBytes
	maxStderr = 16 << 10
	// usualStdout holds the events of most runs.
	usualStdout = 256 << 10
	// exitTime is how long the CLI may stay after its result. Killed at once, it could leave its settings
	// half written.
	exitTime = 2 * time.Second
)

// An outcome is what one run of the CLI left.
type outcome struct {
	stdout, stderr boundedBuffer
	err            error
}

// killed reports whether Redraft ended the process.
func (o *outcome) killed() bool {
	return errors.Is(o.err, context.Canceled) || errors.Is(o.err, context.DeadlineExceeded)
}

// lacksFlag reports whether the CLI is too old for its command line.
func (o *outcome) lacksFlag() bool { return bytes.Contains(o.stderr.kept, []byte("unknown option")) }

// run starts the CLI in an empty folder and waits for it. Its whole tree is killed when ctx ends, or
// exitTime after its result.
func (m *Model) run(ctx context.Context, in invocation) *outcome {
	out := &outcome{stdout: boundedBuffer{limit: maxStdout}, stderr: boundedBuffer{limit: maxStderr}}
	scratch, err := os.MkdirTemp("", "redraft-claude-")
	if err != nil {
		out.err = err
		return out
	}
	defer os.RemoveAll(scratch)

	ctx, kill := context.WithCancel(ctx)
	defer kill()
	stdout := &resultWatcher{output: &out.stdout, onResult: func() { time.AfterFunc(exitTime, kill) }}

	cmd := exec.Command(m.program.path, append(m.program.args(), in.args...)...)
	cmd.Dir = filepath.Join(scratch, "empty")
	cmd.Env = slices.Concat(in.env, m.env, m.scratchEnv(scratch))
	stdin, size := model.Inline(in.stdin, in.attachments)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &out.stderr
	if len(in.attachments) > 0 { // They are replayed, and a buffer that grew to hold them would copy them many times.
		out.stdout.kept = make([]byte, 0, size+usualStdout)
	}

	out.err = os.Mkdir(cmd.Dir, 0o700)
	if out.err == nil && in.systemFile != "" {
		out.err = os.WriteFile(filepath.Join(cmd.Dir, systemFilePath), []byte(in.systemFile), 0o600)
	}
	if out.err == nil {
		out.err = child.Run(ctx, cmd)
	}
	return out
}

// A resultWatcher writes to output, and calls onResult when a line completes a result event.
type resultWatcher struct {
	output   *boundedBuffer
	onResult func()
	// read is the length of the whole lines that were looked at.
	read int
}

func (w *resultWatcher) Write(data []byte) (int, error) {
	start := len(w.output.kept)
	n, err := w.output.Write(data)
	if last := bytes.LastIndexByte(w.output.kept[start:], '\n'); last >= 0 {
		end := start + last + 1
		if parseTranscript(w.output.kept[w.read:end]).result != nil {
			w.onResult()
		}
		w.read = end
	}
	return n, err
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
