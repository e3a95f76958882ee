package rig

import "syscall"

// dieWithParent leaves no worker behind when a test binary panics or times out.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
