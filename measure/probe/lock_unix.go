//go:build unix

package probe

import (
	"os"
	"syscall"
)

// lock waits for a lock file, which only saves work: Lustre is often mounted without locks.
func lock(path string) (unlock func()) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return func() {}
	}
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
	return func() { _ = file.Close() }
}
