//go:build unix

package library

import (
	"io/fs"
	"os/user"
	"strconv"
	"sync"
	"syscall"
)

var logins sync.Map // by user ID, since a look-up may ask a directory server

// ownerOf returns the login of a file's owner.
func ownerOf(info fs.FileInfo) string {
	id := strconv.FormatUint(uint64(info.Sys().(*syscall.Stat_t).Uid), 10)
	if login, known := logins.Load(id); known {
		return login.(string)
	}
	login := id
	if account, err := user.LookupId(id); err == nil {
		login = account.Username
	}
	logins.Store(id, login)
	return login
}
