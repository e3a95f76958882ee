package child

import (
	"fmt"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ntResumeProcess stands in for ResumeThread, whose handle os/exec does not keep.
var ntResumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// killOnClose is passed as a uintptr, so it must not be on a stack, which may move.
var killOnClose = windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{
	BasicLimitInformation: windows.JOBOBJECT_BASIC_LIMIT_INFORMATION{LimitFlags: windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE},
}

// A tree is a Job Object. Windows kills its processes when its one handle closes, which happens
// however this process dies.
type tree struct{ job windows.Handle }

func start(cmd *exec.Cmd) (*tree, error) {
	t, err := newTree()
	if err != nil {
		return nil, fmt.Errorf("make a job object for %s: %w", cmd.Path, err)
	}
	var attr syscall.SysProcAttr
	if cmd.SysProcAttr != nil {
		attr = *cmd.SysProcAttr
	}
	// Suspended, the command cannot start a child before it is in the job.
	attr.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_SUSPENDED
	cmd.SysProcAttr = &attr
	if err := cmd.Start(); err != nil {
		t.close()
		return nil, err
	}
	if err := t.adopt(cmd.Process.Pid); err != nil {
		_ = cmd.Process.Kill() // The error to report is adopt's.
		_ = cmd.Wait()
		t.close()
		return nil, fmt.Errorf("put %s in a job object: %w", cmd.Path, err)
	}
	return t, nil
}

func newTree() (*tree, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&killOnClose)), uint32(unsafe.Sizeof(killOnClose)))
	if err != nil {
		_ = windows.CloseHandle(job)
		return nil, err
	}
	return &tree{job: job}, nil
}

// adopt puts a suspended process in the job and lets it run.
func (t *tree) adopt(pid int) error {
	const access = windows.PROCESS_SET_QUOTA | windows.PROCESS_TERMINATE | windows.PROCESS_SUSPEND_RESUME
	process, err := windows.OpenProcess(access, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if err := windows.AssignProcessToJobObject(t.job, process); err != nil {
		return err
	}
	if status, _, _ := ntResumeProcess.Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// kill ignores its error, because closing the handle kills too.
func (t *tree) kill() { _ = windows.TerminateJobObject(t.job, 1) }

func (t *tree) close() {
	t.kill()
	_ = windows.CloseHandle(t.job)
}
