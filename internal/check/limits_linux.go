package check

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	maxMemory = 2 << 30
	// maxFolder is the size of each writable folder.
	maxFolder     = 1 << 30
	watchInterval = 50 * time.Millisecond
)

// maxThreads counts every process's threads. Compilers start some for each CPU.
var maxThreads = max(1024, 64*runtime.NumCPU())

// limitScript sets the limits that the kernel keeps. It bounds memory only for each process, and
// never root's processes, so watchLimits does the rest.
//
// The limit on data is soft: sanitizers reserve terabytes that they never use, and a check may lift
// it for them. File sizes are in blocks of 512 bytes.
func limitScript() string {
	limits := fmt.Sprintf("ulimit -c 0; ulimit -f %d; ulimit -S -d %d;", maxFolder/512, 2*maxMemory/1024)
	if countsThreadsByNamespace() {
		// The option is -u in bash and -p in dash.
		limits += fmt.Sprintf(" ulimit -u %[1]d || ulimit -p %[1]d;", maxThreads)
	}
	return "{ " + limits + " } 2>/dev/null"
}

// countsThreadsByNamespace is true from Linux 5.14. Before, the limit would count the user's desktop.
func countsThreadsByNamespace() bool {
	var system unix.Utsname
	if unix.Uname(&system) != nil {
		return false
	}
	var major, minor int
	_, err := fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor)
	return err == nil && (major > 5 || major == 5 && minor >= 14)
}

// watchLimits adds up a sandbox's processes until ctx ends, and returns the limit that they exceed.
// Info is what bubblewrap wrote to --info-fd before it started the check.
func watchLimits(ctx context.Context, info *os.File) error {
	defer context.AfterFunc(ctx, func() { info.Close() })()
	var sandbox struct {
		PID int `json:"child-pid"`
	}
	if json.NewDecoder(info).Decode(&sandbox) != nil {
		return nil // The check has ended.
	}
	// The sandbox's own /proc lists its processes and no others.
	proc, err := os.OpenRoot(fmt.Sprintf("/proc/%d/root/proc", sandbox.PID))
	if err != nil {
		return nil // The check has ended.
	}
	defer proc.Close()
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
			if err := exceededLimit(proc); err != nil {
				return err
			}
			// Bubblewrap cannot give an overlay a size.
			var folder unix.Statfs_t
			if unix.Statfs(fmt.Sprintf("/proc/%d/root%s", sandbox.PID, workFolder), &folder) == nil && folder.Type == unix.OVERLAYFS_SUPER_MAGIC &&
				(folder.Blocks-folder.Bfree)*uint64(folder.Bsize) > maxFolder {
				return fmt.Errorf("it wrote more than %d GiB in its folder", maxFolder>>30)
			}
		}
	}
}

func exceededLimit(proc *os.Root) error {
	pids := processes(proc)
	threads, memory := len(pids), int64(0)
	for _, pid := range pids {
		if threads > maxThreads {
			break
		}
		status, _ := proc.ReadFile(pid + "/status") // A process that has ended counts as nothing.
		threads += int(max(0, sum(status, "Threads")-1))
		memory += sum(status, "RssAnon", "RssShmem", "VmSwap") << 10
	}
	if threads > maxThreads {
		return fmt.Errorf("it had more than %d processes and threads", maxThreads)
	}
	if memory > maxMemory && exactMemory(proc, pids) > maxMemory {
		return fmt.Errorf("it used more than %d GiB of memory", maxMemory>>30)
	}
	return nil
}

// exactMemory counts the pages that forked processes share only once. It is slow.
func exactMemory(proc *os.Root, pids []string) int64 {
	var memory int64
	for _, pid := range pids {
		figures, err := proc.ReadFile(pid + "/smaps_rollup")
		if err != nil { // A process can hide this file, but not its status.
			figures, _ = proc.ReadFile(pid + "/status")
		}
		memory += sum(figures, "Pss", "SwapPss", "VmRSS", "VmSwap") << 10
	}
	return memory
}

func processes(proc *os.Root) []string {
	folder, err := proc.Open(".")
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0) // Any that are missed are counted at the next poll.
	return slices.DeleteFunc(names, func(name string) bool { return name[0] < '0' || name[0] > '9' })
}

// sum adds the named figures of a file with lines like "VmSwap:  12 kB".
func sum(file []byte, names ...string) int64 {
	var total int64
	for line := range strings.Lines(string(file)) {
		if name, value, _ := strings.Cut(line, ":"); slices.Contains(names, name) {
			figure, _ := strconv.ParseInt(strings.Trim(value, " \t\nkB"), 10, 64)
			total += figure
		}
	}
	return total
}
