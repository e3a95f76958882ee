//go:build unix

package cli

import (
	"errors"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// pipeHasText waits a moment for the writer, which starts at the same time as this process.
func pipeHasText(pipe *os.File) bool {
	const milliseconds = 50
	polled := []unix.PollFd{{Fd: int32(pipe.Fd()), Events: unix.POLLIN}}
	_, err := unix.Poll(polled, milliseconds)
	for errors.Is(err, unix.EINTR) {
		_, err = unix.Poll(polled, milliseconds)
	}
	if err != nil || polled[0].Revents&unix.POLLIN == 0 {
		return false
	}
	// Other systems also call a closed, empty pipe readable, but they give its content as its size.
	info, err := pipe.Stat()
	return runtime.GOOS == "linux" || err == nil && info.Size() > 0
}
