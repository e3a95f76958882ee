package sqlite

import (
	"golang.org/x/sys/windows"

	"github.com/redraft/redraft/internal/store"
)

func freeBytes(folder string) int64 {
	var free uint64
	name, err := windows.UTF16PtrFromString(folder)
	if err != nil || windows.GetDiskFreeSpaceEx(name, &free, nil, nil) != nil {
		return store.Unlimited
	}
	return int64(free)
}
