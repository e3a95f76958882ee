//go:build unix

package child

import (
	"fmt"
	"io"
	"os/exec"
	"syscall"
	"time"
)

// guardScript waits for the end of its input, which the kernel delivers however this process dies.
// It then kills its own group, any group that it was told of, and their descendants in other
// groups, as timeout(1) and job control make them. Without ps or awk it kills the groups alone.
const guardScript = `
trap '' HUP INT QUIT TERM TSTP TTIN TTOU
group=$$
while read -r told; do group=$told; done
strays=$(ps -A -o pid= -o ppid= -o pgid= | awk -v group="$group" '
	{ parent[$1] = $2; pgid[$1] = $3 }
	END {
		for (p in parent) {
			depth = 0
			for (q = p; (q in parent) && pgid[q] != group && depth++ < 1000; q = parent[q]) {}
			if (q != p && (q in parent) && pgid[q] == group) print p
		}
	}')
kill -s KILL -- $strays "-$group" 0
`

const (
	// guardPatience bounds the guard's work, since a command can stop it.
	guardPatience = 2 * time.Second
	// exitPatience bounds the wait for killed processes. A dead one stays in its group until it is
	// reaped, and the first process of a container may never do that.
	exitPatience = 100 * time.Millisecond
)

// A tree is a command's process group, and a guard process that kills it if this process cannot.
//
// The guard starts first and leads the group. So the command is never unguarded, and the group's
// id cannot pass to a stranger while the tree is open.
type tree struct {
	guard    *exec.Cmd
	lifeline io.WriteCloser
	group    int
}

func start(cmd *exec.Cmd) (*tree, error) {
	t, err := startGuard()
	if err != nil {
		return nil, fmt.Errorf("start the guard of %s: %w", cmd.Path, err)
	}
	var attr syscall.SysProcAttr
	if cmd.SysProcAttr != nil {
		attr = *cmd.SysProcAttr
	}
	// A session's leader cannot join a group. It makes its own, and the guard is told afterwards. Until then
	// it must see to dying with this process itself, as bubblewrap does.
	attr.Setpgid, attr.Pgid = !attr.Setsid, t.group
	cmd.SysProcAttr = &attr
	if err := cmd.Start(); err != nil {
		t.close()
		return nil, err
	}
	if attr.Setsid {
		t.group = cmd.Process.Pid
		fmt.Fprintln(t.lifeline, t.group)
	}
	return t, nil
}

func startGuard() (*tree, error) {
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.Env = []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin"}
	guard.Dir = "/"
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	return &tree{guard: guard, lifeline: lifeline, group: guard.Process.Pid}, nil
}

// kill ends a running command. The guard gets the first turn, because it finds the strays only
// while their ancestors are alive.
func (t *tree) kill() {
	t.lifeline.Close()
	overdue := time.AfterFunc(guardPatience, t.killGroups)
	defer overdue.Stop()
	_ = t.guard.Wait() // It ends by killing itself.
	t.killGroups()
}

// close kills what the command left behind, and waits for it to go.
func (t *tree) close() {
	t.killGroups()
	_ = t.guard.Wait() // It was killed, or kill has waited for it already.
	for deadline := time.Now().Add(exitPatience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		t.reapOrphans()
		if syscall.Kill(-t.group, 0) != nil {
			return
		}
	}
}

// reapOrphans matters where this process is a container's first, and so inherits them.
func (t *tree) reapOrphans() {
	for {
		if pid, _ := syscall.Wait4(-t.group, nil, syscall.WNOHANG, nil); pid <= 0 {
			return
		}
	}
}

// killGroups ignores errors: they mean that the processes are gone.
func (t *tree) killGroups() {
	_ = syscall.Kill(-t.group, syscall.SIGKILL)
	_ = t.guard.Process.Kill()
}
