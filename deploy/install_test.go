//go:build linux

package deploy_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

func TestScriptsPassShellcheck(t *testing.T) {
	t.Parallel()
	if output, err := exec.Command(testenv.Need(t, "shellcheck"), "install.sh", "host.sh", "notices.sh").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func runInstall(t *testing.T, r *rig.Rig, args ...string) rig.Result {
	t.Helper()
	script, err := filepath.Abs("install.sh")
	if err != nil {
		t.Fatal(err)
	}
	return r.Launch(r.Command(script, args...)).Wait()
}

func TestInstallAndUpgradeOverSSH(t *testing.T) {
	t.Parallel()
	const (
		prefix   = "it's a $prefix"
		program  = prefix + installedProgram
		keyFile  = prefix + "/etc/redraft/redraft.env"
		services = prefix + "/etc/redraft/services"
		keys     = "# Made up.\nOPENAI_API_KEY=" + rig.Key + "\nREDRAFT_HTTP_TOKEN='$(not) # a comment'\n"
	)
	r := rig.New(t)
	config, built := startSSH(t, r), rig.Program(t, "redraft")
	install := func(args ...string) rig.Result {
		t.Helper()
		return runInstall(t, r, append(args, "--ssh-config", config, "--prefix", r.Path(prefix), sshHost)...).Hides(rig.Key)
	}
	want := func(name, content string, mode fs.FileMode) {
		t.Helper()
		if info, err := os.Stat(r.Path(name)); err != nil || info.Mode() != mode || r.ReadFile(name) != content {
			t.Errorf("%s does not have the expected content and the mode %v: %v", name, mode, err)
		}
	}

	install("--program", built).Exits(1).Says("--env FILE")

	old := r.WriteFile("old", "#!/bin/sh\necho redraft old\n")
	first := []string{"--program", old, "--env", r.WriteFile("keys.env", keys), "--services", "worker,dashboard"}
	install(first...).Exits(0).Prints("installed redraft old")
	install(first...).Exits(0).Prints("installed redraft old").Hides("wrote")

	// An upgrade keeps the keys and the choice of services, and one that cannot run changes nothing.
	install("--program", built).Exits(0).Prints("wrote " + r.Path(program))
	install("--program", r.WriteFile("broken", "#!/bin/sh\nexit 1\n")).Exits(1).Says("does not run")
	want(program, read(t, built), 0o755)
	want(keyFile, keys, 0o600)
	want(services, "worker,dashboard\n", 0o600)
	for _, unit := range append(units, "redraft-.service.d/common.conf") {
		want(prefix+"/etc/systemd/system/"+unit, read(t, "systemd/"+unit), 0o644)
	}
	r.Launch(r.Command(r.Path(program), "run", "Write #1")).Wait().Exits(0).Prints("draft 1 of #1")

	install("--program", built, "--env", r.WriteFile("keys.env", "OPENAI_API_KEY=new\n")).Exits(0)
	want(keyFile, "OPENAI_API_KEY=new\n", 0o600)
	if left, err := os.ReadDir(r.Path("host-tmp")); err != nil || len(left) > 0 {
		t.Errorf("copies of the keys were left on the host: %v, %v", left, err)
	}
}

func TestInstallRefusesBadArguments(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "awk")
	r := rig.New(t)
	// Should a refusal be missed, this keeps ssh from connecting to anything.
	config := r.WriteFile("ssh-config", "ProxyCommand false\nIdentityFile none\nUserKnownHostsFile /dev/null\n")
	for message, args := range map[string][]string{
		"name the host":          {},
		"two hosts":              {sshHost, sshHost},
		"unknown option --force": {"--force", sshHost},
		"--env needs a value":    {sshHost, "--env"},
		"absent is not a file":   {"--program", "absent", sshHost},
		"list some of":           {"--services", "worker,redis", sshHost},
		"an absolute path":       {"--prefix", "here", sshHost},
		"export.env line 2":      {"--env", r.WriteFile("export.env", "\nexport OPENAI_API_KEY="+rig.Key), sshHost},
		"comment.env line 1":     {"--env", r.WriteFile("comment.env", "OPENAI_API_KEY="+rig.Key+" # mine"), sshHost},
	} {
		runInstall(t, r, append([]string{"--ssh-config", config}, args...)...).Exits(2).Says(message).Hides(rig.Key)
	}
}
