//go:build !linux || !cgo

package mpi

import "errors"

// A world cannot be joined in this build, so its methods are never called.
type world struct {
	library    string
	rank, size int
}

func join([]string) (*world, error) {
	return nil, errors.New("only a build for Linux with cgo can use MPI")
}

func (*world) leave()                                   {}
func (*world) swapHeaders(_, _ []header)                {}
func (*world) swapWords([]byte, layout, []byte, layout) {}
