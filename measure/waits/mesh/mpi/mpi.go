// Package mpi links partitions that are the processes of an MPI job.
//
// It loads the site's library when it is first needed, so the binary starts where there is none. It needs no mpi.h:
// the few handles that it uses are symbols in Open MPI, and fixed numbers in MPICH and the libraries derived from it.
package mpi

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"cubist/measure/settings"
	"cubist/measure/waits/mesh"
)

// LibraryVariable names the library to load, in place of the usual ones.
const LibraryVariable = "CUBIST_MPI_LIBRARY"

const patience = 5 * time.Second

// Launched reports whether this process is one of several that a launcher has started.
func Launched() bool {
	_, ranks := settings.LauncherRank(os.Getenv)
	return ranks > 1 || !settings.SizeIsKnown(os.Getenv)
}

// Run calls work in each process of the job. If it fails in any, the links of all do, and the first process returns that
// error. The others return nil, since a launcher that sees one fail may kill the first before it has said why.
func Run(work func(mesh.Link) error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	rank, ranks := settings.LauncherRank(os.Getenv)
	w, err := join(libraries())
	if err == nil && (w.size < ranks || w.size > ranks && settings.SizeIsKnown(os.Getenv)) {
		w.leave()
		err = fmt.Errorf("%s sees %d of the launcher's %d processes", w.library, w.size, ranks)
	}
	if err != nil {
		if rank > 0 {
			time.Sleep(patience) // As a rule the first has the same trouble, and then the launcher ends the job.
		}
		return fmt.Errorf("%w; set %s to the library that belongs to the launcher", err, LibraryVariable)
	}
	defer w.leave()
	l := &link{world: w, in: make([][]byte, w.size)}
	if err := work(l); l.failure == nil {
		l.end(err)
	}
	if w.rank > 0 {
		return nil
	}
	return l.failure
}

// libraries returns the files to try. The launcher's own come first, as it may not be in the loader's path.
func libraries() (paths []string) {
	if path := os.Getenv(LibraryVariable); path != "" {
		return []string{path}
	}
	names := []string{"libmpi.so.40", "libmpich.so.12", "libmpi.so.12", "libmpi_cray.so.12"}
	if os.Getenv("OMPI_COMM_WORLD_SIZE") != "" {
		names = names[:1]
	} else if os.Getenv("PMIX_RANK") == "" {
		names = append(names[1:], names[0])
	}
	for _, name := range names {
		if launcher, err := exec.LookPath("mpiexec"); err == nil {
			paths = append(paths, filepath.Join(filepath.Dir(launcher), "..", "lib", name))
		}
		paths = append(paths, name)
	}
	return paths
}

// A header precedes the messages of a round.
type header struct {
	bytes, vote int64
	flags       int64
}

const (
	sendsAny = 1 << iota // to another process
	failed               // the message is its error
)

const wordSize = 8

// A link is a [mesh.Link] on MPI_COMM_WORLD.
type link struct {
	*world
	sent, received []byte
	in             [][]byte
	failure        error
}

func (l *link) Self() int { return l.rank }
func (l *link) Size() int { return l.size }

func (l *link) Exchange(out [][]byte, vote int64) (in [][]byte, least int64, err error) {
	if l.failure == nil {
		least = l.round(out, vote, 0)
	}
	return l.in, least, l.failure
}

// end takes a last round. If work has failed, that meets whichever round the others have come to.
func (l *link) end(err error) {
	out := make([][]byte, l.size)
	if err == nil {
		l.round(out, mesh.Idle, 0)
		return
	}
	out[0] = []byte(err.Error())
	l.round(out, mesh.Idle, failed)
}

func (l *link) round(out [][]byte, vote, flags int64) (least int64) {
	own, theirs := make([]header, l.size), make([]header, l.size)
	for to, message := range out {
		if own[to].bytes = int64(len(message)); to != l.rank && len(message) > 0 {
			flags |= sendsAny
		}
	}
	for to := range own {
		own[to].vote, own[to].flags = vote, flags
	}
	l.swapHeaders(own, theirs)
	for _, h := range theirs {
		vote, flags = min(vote, h.vote), flags|h.flags
	}
	clear(l.in)
	if flags&sendsAny != 0 {
		l.swapMessages(out, own, theirs)
	}
	l.in[l.rank] = out[l.rank]
	if flags&failed != 0 {
		l.failure = errors.New(string(l.in[slices.IndexFunc(theirs, func(h header) bool { return h.flags&failed != 0 })]))
	}
	return vote
}

// A layout places messages in a buffer, counting in words.
type layout struct{ counts, starts []int32 }

func (l *link) layOut(headers []header, buffer *[]byte) layout {
	at, words := layout{make([]int32, l.size), make([]int32, l.size)}, int32(0)
	for rank, h := range headers {
		if at.starts[rank] = words; rank != l.rank {
			at.counts[rank] = int32((h.bytes + wordSize - 1) / wordSize)
		}
		words += at.counts[rank]
	}
	size := (int(words) + 2) * wordSize // never empty, and large enough for the allocator to align it
	*buffer = slices.Grow((*buffer)[:0], size)[:size]
	return at
}

func (l *link) swapMessages(out [][]byte, own, theirs []header) {
	sending, receiving := l.layOut(own, &l.sent), l.layOut(theirs, &l.received)
	for rank, message := range out {
		if rank != l.rank {
			copy(l.sent[int(sending.starts[rank])*wordSize:], message)
			l.in[rank] = l.received[int(receiving.starts[rank])*wordSize:][:theirs[rank].bytes]
		}
	}
	l.swapWords(l.sent, sending, l.received, receiving)
}
