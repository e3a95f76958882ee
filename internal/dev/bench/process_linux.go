package main

import "syscall"

// attributes keep Ctrl-C from a child, so that the benchmark stops things in order, and end the
// child if the benchmark is killed.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
