package postgrestest

import (
	"os"
	"syscall"
)

// ownerOf returns how to run the server of a folder: never as root, which PostgreSQL refuses, and never for longer than
// the tests, however they end.
func ownerOf(dir string) (*syscall.SysProcAttr, error) {
	const nobody = 65534
	owner := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() != 0 {
		return owner, nil
	}
	owner.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	return owner, os.Chown(dir, nobody, nobody)
}
