package output

import (
	"errors"
	"os"
	"runtime"
	"syscall"
)

// Flush waits until a file or a folder is on the disk.
func Flush(path string) error {
	mode := os.O_RDONLY
	if runtime.GOOS == "windows" { // which flushes only what is open for writing, and no folder
		if info, err := os.Stat(path); err != nil || info.IsDir() {
			return err
		}
		mode = os.O_RDWR
	}
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := file.Sync(); !errors.Is(err, syscall.EINVAL) { // some network file systems cannot flush a folder
		return err
	}
	return nil
}
