package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// describeMachine names what the figures depend on. What it cannot find out, it leaves blank.
func describeMachine(ctx context.Context, dir string) string {
	memory, _ := procBytes("/proc/meminfo", "MemTotal")
	kernel, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	loads, _ := os.ReadFile("/proc/loadavg")
	load, _, _ := strings.Cut(string(loads), " ")
	return fmt.Sprintf("Hardware: %d cores of %s, %.0f GB of memory, %.2f ms for a synced write. "+
		"Linux %s, %s, Redis %s with AOF and its default fsync. Load average at the start: %s.",
		runtime.NumCPU(), procField("/proc/cpuinfo", "model name"), memory/1e9, milliseconds(syncTime(dir)),
		strings.TrimSpace(string(kernel)), runtime.Version(), redisVersion(ctx), load)
}

func redisVersion(ctx context.Context) string {
	cmd := exec.CommandContext(ctx, "redis-server", "--version")
	cmd.Env = []string{}
	output, _ := cmd.Output()
	_, version, _ := strings.Cut(string(output), " v=")
	version, _, _ = strings.Cut(version, " ")
	return version
}

// syncTime shows what durability costs here. On tmpfs it is next to nothing, and the local figures
// then say little about a disk: set TMPDIR to a folder on one.
func syncTime(dir string) time.Duration {
	file, err := os.Create(filepath.Join(dir, "sync"))
	if err != nil {
		return 0
	}
	defer file.Close()
	times := make([]time.Duration, 51)
	for i := range times {
		began := time.Now()
		if _, err := file.Write(make([]byte, 4096)); err != nil || file.Sync() != nil {
			return 0
		}
		times[i] = time.Since(began)
	}
	return median(times)
}

// procField reads a line "NAME: VALUE" of a file in /proc. It is empty if there is none.
func procField(path, name string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func procBytes(path, name string) (float64, error) {
	kibibytes, err := strconv.ParseFloat(strings.TrimSuffix(procField(path, name), " kB"), 64)
	if err != nil {
		return 0, fmt.Errorf("%s gives no %s", path, name)
	}
	return kibibytes * 1024, nil
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
