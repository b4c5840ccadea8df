//go:build !linux

package postgrestest

import "syscall"

func ownerOf(string) (*syscall.SysProcAttr, error) { return nil, nil }
