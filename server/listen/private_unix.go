//go:build unix

package listen

import (
	"fmt"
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

// IsJournal reports whether f leads to systemd's journal, which others may read and which cannot be made private.
func IsJournal(f *os.File) bool {
	info, err := f.Stat()
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && os.Getenv("JOURNAL_STREAM") == fmt.Sprintf("%d:%d", stat.Dev, stat.Ino)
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
