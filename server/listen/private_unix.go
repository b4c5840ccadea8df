//go:build unix

package listen

import (
	"io/fs"
	"os"
	"syscall"
)

// Private makes f owner-only when it is a regular file of ours that others can read, as a batch job's log often is.
// Call it before printing a token to f.
func Private(f *os.File) (changed bool) {
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || !isOurs(info) || info.Mode()&0o044 == 0 {
		return false
	}
	return f.Chmod(info.Mode()&0o700) == nil
}

// IsPublic reports whether a file's own mode lets every user read it.
func IsPublic(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o004 != 0
}

func isOurs(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
