//go:build unix

package probe

import (
	"os"
	"syscall"
)

// sameOwner reports whether two files exist and belong to one user.
func sameOwner(a, b string) bool {
	first, firstErr := os.Lstat(a)
	second, secondErr := os.Lstat(b)
	return firstErr == nil && secondErr == nil && first.Sys().(*syscall.Stat_t).Uid == second.Sys().(*syscall.Stat_t).Uid
}
