package testenv

import (
	"net"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A RedisServer is a redis-server that a test started on loopback, with AOF on.
type RedisServer struct {
	// Address is HOST:PORT, and URL the same as Redraft takes it.
	Address, URL string

	t       testing.TB
	argv    []string
	process *exec.Cmd
}

// Redis starts a server that lasts until the test ends. Args are further options, or a
// configuration file followed by options.
func Redis(t testing.TB, args ...string) *RedisServer {
	t.Helper()
	port, dir := FreePort(t), t.TempDir()
	s := &RedisServer{t: t, Address: "127.0.0.1:" + port, URL: "redis://127.0.0.1:" + port}
	s.argv = []string{Need(t, "redis-server")}
	if len(args) > 0 && !strings.HasPrefix(args[0], "--") {
		s.argv, args = append(s.argv, args[0]), args[1:]
	}
	s.argv = append(s.argv, "--bind", "127.0.0.1", "--port", port, "--dir", dir,
		"--logfile", filepath.Join(dir, "log"), "--appendonly", "yes", "--save", "")
	s.argv = append(s.argv, args...)
	s.Start()
	t.Cleanup(s.Kill)
	return s
}

// Start starts the server again after Kill, with its data.
func (s *RedisServer) Start() {
	s.t.Helper()
	s.process = exec.Command(s.argv[0], s.argv[1:]...)
	if err := s.process.Start(); err != nil {
		s.t.Fatal(err)
	}
	Eventually(s.t, "Redis listens", func() bool {
		connection, err := net.Dial("tcp", s.Address)
		return err == nil && connection.Close() == nil
	})
}

// Kill ends the server as a crash would.
func (s *RedisServer) Kill() {
	// Both fail only if the server has ended already.
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

// FreePort returns a loopback port that nothing listens on.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// Eventually waits for something that gives no signal, such as a change in another process.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
