//go:build linux && amd64 && cgo

package collect

/*
#cgo CFLAGS: -I${SRCDIR}/../probe/src
#include <time.h>
#include "layout.h"

static int64_t ticks(void) { return __builtin_ia32_rdtsc(); }
*/
import "C"

import (
	"bytes"
	"errors"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	_ "cubist/measure/probe" // or Go's build cache would miss a change of its headers
	"cubist/measure/tracing/rings"
)

// The probe's types and constants, so that few files need cgo.
type (
	shared      C.struct_segment
	node        = C.struct_node
	thread      = C.struct_thread
	probeRegion = C.struct_region
	note        = C.struct_note
	place       = C.place
)

const (
	segmentBytes = C.sizeof_struct_segment

	nodeFunction  = C.NODE_FUNCTION
	nodeFrame     = C.NODE_FRAME
	nodeRegion    = C.NODE_REGION
	nodeParameter = C.NODE_PARAMETER
	nodeSample    = C.NODE_SAMPLE
	nodeStart     = C.NODE_START
	nodeMetric    = C.NODE_METRIC
	nodeBase      = C.NODE_BASE

	unloaded = C.UNLOADED

	modePinned   = C.MODE_PINNED
	modeExcluded = C.MODE_EXCLUDED

	threadMain   = C.THREAD_MAIN
	threadOpenMP = C.THREAD_OPENMP

	noteAttribute = C.NOTE_ATTRIBUTE
	noteWarning   = C.NOTE_WARNING

	messageStarted = C.MESSAGE_STARTED
)

// A segment is the memory of one process. Nothing in it is trusted.
type segment struct {
	*shared
	mapping []byte // In a traced process, the rings follow.
}

func mapSegment(file *os.File) (*segment, error) {
	info, err := file.Stat()
	if err != nil || info.Size() != segmentBytes && !rings.Fits(info.Size()-segmentBytes) {
		return nil, errors.New("a process has the probe of another version of cubist")
	}
	mapping, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	s := &segment{(*shared)(unsafe.Pointer(&mapping[0])), mapping}
	s.joinPulse()
	return s, nil
}

func (s *segment) unmap() {
	s.leavePulse()
	_ = unix.Munmap(s.mapping)
}

// load reads a field that the probe publishes.
func load(field *C.uint32_t) int { return int(atomic.LoadUint32((*uint32)(field))) }

// ticks reads the clock that the probe does.
func ticks() int64 { return int64(C.ticks()) }

func (s *segment) nodeCount() int { return min(load(&s.node_count), len(s.nodes)) }

// indexOf returns the index of a node that the process points to, or -1.
func (s *segment) indexOf(pointer **node) int {
	address := atomic.LoadUint64((*uint64)(unsafe.Pointer(pointer)))
	index := (address - uint64(s.address) - uint64(unsafe.Offsetof((*s.shared).nodes))) / C.sizeof_struct_node
	if index >= uint64(len(s.nodes)) {
		return -1
	}
	return int(index)
}

// bytesAt returns the heap from a place on.
func (s *segment) bytesAt(p place) []byte {
	heap := s.mapping[unsafe.Offsetof((*s.shared).heap):][:min(load(&s.heap_used), len(s.heap))]
	return heap[min(int(p), len(heap)):]
}

func (s *segment) text(p place) string {
	text, _, _ := bytes.Cut(s.bytesAt(p), []byte{0})
	return string(text)
}

// record returns a copy of a structure in the heap.
func (s *segment) record[T any](p place) (record T) {
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&record)), unsafe.Sizeof(record)), s.bytesAt(p))
	return record
}
