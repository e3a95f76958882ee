//go:build linux

package deploy_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/redraft/redraft/internal/dev/testenv"
	"github.com/redraft/redraft/internal/dev/testenv/rig"
)

// sshHost is the name that the client's configuration gives the test's server.
const sshHost = "scratch.invalid"

// startSSH starts an sshd on loopback with throwaway keys, and returns the client's configuration
// file. Whoever runs the test, bubblewrap makes the server an ordinary, made-up user, who can write
// only in the rig's folder.
func startSSH(t *testing.T, r *rig.Rig) string {
	testenv.Need(t, "ssh")
	sshd, bwrap, port := testenv.Need(t, "sshd"), testenv.Need(t, "bwrap"), testenv.FreePort(t)
	for _, key := range []string{"host-key", "user-key"} {
		r.Launch(r.Command(testenv.Need(t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", r.Path(key))).Wait().Exits(0)
	}
	if err := os.Mkdir(r.Path("host-tmp"), 0o700); err != nil {
		t.Fatal(err)
	}
	r.WriteFile("passwd", fmt.Sprintf("deploy:x:4321:4321::%s:/bin/sh\n", r.Dir))
	r.WriteFile("known-hosts", "[127.0.0.1]:"+port+" "+r.ReadFile("host-key.pub"))
	r.WriteFile("sshd-config", fmt.Sprintf(`
		ListenAddress 127.0.0.1:%[1]s
		HostKey "%[2]s/host-key"
		AuthorizedKeysFile "%[2]s/user-key.pub"
		AuthenticationMethods publickey
		SetEnv "TMPDIR=%[2]s/host-tmp"
		PidFile none
		PermitUserRC no
		StrictModes no
	`, port, r.Dir))
	r.WriteFile("ssh-config", fmt.Sprintf(`
		HostName 127.0.0.1
		Port %[1]s
		User deploy
		IdentityFile "%[2]s/user-key"
		IdentitiesOnly yes
		IdentityAgent none
		UserKnownHostsFile "%[2]s/known-hosts"
		GlobalKnownHostsFile /dev/null
		BatchMode yes
	`, port, r.Dir))
	r.Launch(r.Command(bwrap,
		"--unshare-user", "--uid", "4321", "--gid", "4321", "--unshare-pid", "--as-pid-1", "--die-with-parent",
		"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run",
		"--bind", r.Dir, r.Dir, "--ro-bind", r.Path("passwd"), "/etc/passwd",
		sshd, "-D", "-e", "-f", r.Path("sshd-config"),
	)).AwaitStderr("Server listening")
	return r.Path("ssh-config")
}
