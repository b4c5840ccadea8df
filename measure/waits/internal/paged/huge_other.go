//go:build !linux

package paged

import "unsafe"

func preferHugePages(unsafe.Pointer, uintptr) {}
