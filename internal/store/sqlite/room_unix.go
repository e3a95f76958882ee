//go:build linux || darwin

package sqlite

import (
	"golang.org/x/sys/unix"

	"github.com/redraft/redraft/internal/store"
)

func freeBytes(folder string) int64 {
	var disk unix.Statfs_t
	if unix.Statfs(folder, &disk) != nil || disk.Blocks == 0 {
		return store.Unlimited
	}
	return int64(disk.Bavail * uint64(disk.Bsize))
}
