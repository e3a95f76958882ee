package check

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/redraft/redraft/tasks"
)

// Places inside the sandbox.
const (
	workFolder  = "/check"
	homeFolder  = "/tmp/home"
	inputFolder = "/run/redraft/files"
)

// bubblewrap runs each check in namespaces of its own, on a file system made for it.
type bubblewrap struct {
	config        Config
	host          func() host
	goCache       *goCache
	projects      projectCache
	goModuleCache func() string

	overlayOnce sync.Once
	overlays    bool

	mu    sync.Mutex
	setup *setup
}

// A setup is the part of the sandbox's configuration that is the same for every check.
type setup struct {
	program string
	// help is the program's list of options. Older releases lack some that tighten the limits.
	help        string
	view        view
	environment []string
	searchPath  string
}

func newBubblewrap(config Config) *bubblewrap {
	projects := newProjectCache(config.CacheDir)
	config.Hide = append(slices.Clone(config.Hide), string(projects)) // One project's check sees no other project.
	return &bubblewrap{
		config: config, host: thisHost, goCache: newGoCache(config.CacheDir), projects: projects,
		goModuleCache: sync.OnceValue(func() string { return findGoModuleCache(config.Read) }),
	}
}

func (*bubblewrap) advice() string {
	return "bubblewrap needs user namespaces, which most containers and some AppArmor policies forbid; allow them, or " + otherSandboxes
}

// load inspects the host and caches the result. A failure is not cached, so a repair takes effect without
// a restart.
func (b *bubblewrap) load(ctx context.Context) (*setup, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.setup != nil {
		return b.setup, nil
	}
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, setupError{fmt.Errorf("bwrap is not on PATH; install the package bubblewrap, or %s", otherSandboxes)}
	}
	ask := exec.CommandContext(ctx, program, "--help")
	ask.Env = hostEnvironment()
	help, err := ask.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", program, err, summary(string(help)))
	}
	here := b.host()
	tools := findToolchains(here)
	for _, folder := range b.config.Read {
		// A virtual environment's Python is a link to an installation that need not be on PATH.
		if folder, err := filepath.Abs(folder); err == nil && exists(filepath.Join(folder, "pyvenv.cfg")) {
			tools.addPrograms(filepath.Join(folder, "bin"))
		}
	}
	seen, err := newView(here, b.config, tools.paths)
	if err != nil {
		return nil, setupError{err}
	}
	b.setup = &setup{program: program, help: string(help), view: seen, searchPath: tools.searchPath, environment: slices.Concat(tools.environment, []string{
		"HOME=" + homeFolder, "LANG=C.UTF-8", "NO_COLOR=1",
		// These make package managers fail at once with a clear message, since the sandbox has no network.
		"GOPROXY=off", "GOTOOLCHAIN=local", "CARGO_NET_OFFLINE=true",
	})}
	return b.setup, nil
}

func (b *bubblewrap) prepare(ctx context.Context, request Request, folder scratch) (*process, error) {
	s, err := b.load(ctx)
	if err != nil {
		return nil, err
	}
	var extra addition
	release := func() {}
	if modules := goModules(request.tree()); modules != nil {
		release = b.addGo(ctx, s, request, modules, &extra)
	} else {
		extra = b.goCache.prepare(ctx, s, request)
	}
	extra.environment = append(extra.environment, request.variables()...)
	var p *process
	if err = b.addProject(ctx, s, request, folder, &extra); err == nil {
		p, err = s.process(request.Command, folder, extra)
	}
	if err != nil {
		release()
		return nil, err
	}
	closePipes := p.close
	p.close = func() { closePipes(); release() }
	return p, nil
}

// run runs a script of Redraft's own.
func (s *setup) run(ctx context.Context, script string, folder scratch, extra addition, timeout time.Duration) (tasks.CheckResult, error) {
	p, err := s.process(script, folder, extra)
	if err != nil {
		return tasks.CheckResult{}, err
	}
	return p.run(ctx, timeout)
}

// An addition is what one check gets beyond the common setup.
type addition struct {
	options, environment []string
	// script runs inside the sandbox before the check.
	script string
	// lower, if set, is the folder over which the check's files are an overlay.
	lower string
}

// launchScript makes a check the kernel's first choice when memory runs out. It runs outside,
// because /proc is read-only inside.
const launchScript = `{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null; exec "$0" "$@"`

func (s *setup) process(command string, folder scratch, extra addition) (*process, error) {
	hosts := filepath.Join(string(folder), "hosts")
	if err := writeFile(hosts, "127.0.0.1 localhost check\n::1 localhost\n"); err != nil {
		return nil, noRoom(err)
	}
	info, infoWriter, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("/bin/sh", slices.Concat(
		[]string{"-c", launchScript, s.program, "--info-fd", "3"},
		s.isolation(), s.writable(), s.workOptions(folder, extra.lower), s.view.options(), extra.options,
		[]string{"--ro-bind", hosts, "/etc/hosts"},
		// /proc is read-only because root could change the kernel's settings there even without capabilities.
		[]string{"--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"},
		[]string{"--chdir", workFolder, "/bin/sh", "-c", firstScript(extra), command},
	)...)
	// Bubblewrap's own environment can be read from inside, so it gets no more than the check.
	cmd.Dir, cmd.Env, cmd.ExtraFiles = "/", slices.Concat(s.environment, extra.environment), []*os.File{infoWriter}
	// A new session has no terminal to type into. Unlike --new-session, this keeps the sandbox's
	// first process in the group that gets killed, and its death ends all the others.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return &process{
		cmd:   cmd,
		watch: func(ctx context.Context) error { return watchLimits(ctx, info) },
		close: func() { info.Close(); infoWriter.Close() },
	}, nil
}

// firstScript is the sandbox's first process. It stays beside the check to reap orphans, and when it
// exits the kernel kills all that is left. Bubblewrap's own first process would outlive bubblewrap
// and become a zombie wherever nothing reaps it.
func firstScript(extra addition) string {
	var copyFiles string
	if extra.lower == "" {
		copyFiles = "cp -RP " + inputFolder + "/. . || exit"
	}
	return strings.Join([]string{
		limitScript(),
		copyFiles,
		extra.script,
		"exec 2>/dev/null",
		"(" + startScript + ")",
		"exit $?",
	}, "\n")
}

func (s *setup) isolation() []string {
	options := []string{"--unshare-all", "--die-with-parent", "--as-pid-1", "--cap-drop", "ALL", "--hostname", "check"}
	if strings.Contains(s.help, "--disable-userns") && !isSetuid(s.program) {
		// In a user namespace of its own, a check could mount memory without limit.
		options = append(options, "--unshare-user", "--disable-userns")
	}
	return options
}

// writable returns the folders that a check may write beside its own. They are in memory and end with it.
func (s *setup) writable() []string {
	return slices.Concat([]string{"--proc", "/proc", "--dev", "/dev"}, s.tmpfs("/tmp"), s.tmpfs("/dev/shm"), []string{"--dir", homeFolder})
}

func (s *setup) tmpfs(folder string) []string {
	if strings.Contains(s.help, "--size") && !isSetuid(s.program) {
		return []string{"--size", strconv.Itoa(maxFolder), "--tmpfs", folder}
	}
	return []string{"--tmpfs", folder}
}

// isSetuid reports whether bubblewrap is installed setuid, in which case it refuses some of its options.
func isSetuid(program string) bool {
	info, err := os.Stat(program)
	return err == nil && info.Mode()&os.ModeSetuid != 0
}
