//go:build !unix

package listen

import (
	"fmt"
	"os"
)

func openSocket(path string) (*Listener, error) {
	return nil, fmt.Errorf("cannot listen on %s: a Unix socket cannot be made private on this system, so use a port", path)
}

// Private changes nothing on a system without Unix permissions.
func Private(*os.File) (changed bool) { return false }

// IsJournal is false on a system without systemd.
func IsJournal(*os.File) bool { return false }

// IsPublic cannot tell on a system without Unix permissions.
func IsPublic(string) bool { return false }
