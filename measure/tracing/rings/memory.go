//go:build linux && amd64 && cgo

package rings

// #cgo CFLAGS: -I${SRCDIR}/../../probe/src
// #include "rings.h"
import "C"

import (
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	_ "cubist/measure/probe" // or Go's build cache would miss a change of its headers
	"cubist/measure/tracing"
)

const (
	ringWords   = C.RING_WORDS
	tagBits     = C.TAG_BITS
	lengthShift = C.LENGTH_SHIFT
	modeShift   = C.MODE_SHIFT
	timeShift   = C.TIME_SHIFT
	timeBits    = C.TIME_BITS

	tagEnter  = C.TAG_ENTER
	tagLeave  = C.TAG_LEAVE
	tagRecord = C.TAG_RECORD
	tagEra    = C.TAG_ERA

	recordSend             = C.RECORD_SEND
	recordSendDone         = C.RECORD_SEND_DONE
	recordReceivePosted    = C.RECORD_RECEIVE_POSTED
	recordReceive          = C.RECORD_RECEIVE
	recordCancelled        = C.RECORD_CANCELLED
	recordCollective       = C.RECORD_COLLECTIVE
	recordCollectivePosted = C.RECORD_COLLECTIVE_POSTED
	recordCommunicator     = C.RECORD_COMMUNICATOR
	recordWindow           = C.RECORD_WINDOW
	recordWindowFreed      = C.RECORD_WINDOW_FREED
	recordFence            = C.RECORD_FENCE
	recordPut              = C.RECORD_PUT
	recordGet              = C.RECORD_GET
	recordAtomic           = C.RECORD_ATOMIC
	recordEpochBegin       = C.RECORD_EPOCH_BEGIN
	recordEpochEnd         = C.RECORD_EPOCH_END
	recordWindowLock       = C.RECORD_WINDOW_LOCK
	recordWindowUnlock     = C.RECORD_WINDOW_UNLOCK
	recordWindowFlush      = C.RECORD_WINDOW_FLUSH
	recordTeam             = C.RECORD_TEAM
	recordAcquire          = C.RECORD_ACQUIRE
	recordRelease          = C.RECORD_RELEASE
	recordThreadCreate     = C.RECORD_THREAD_CREATE
	recordThreadBegin      = C.RECORD_THREAD_BEGIN
	recordThreadWait       = C.RECORD_THREAD_WAIT
	recordCounters         = C.RECORD_COUNTERS
	recordStall            = C.RECORD_STALL

	sideAccess = C.SIDE_ACCESS
)

func kindOf(header uint64) uint8    { return uint8(header % (1 << lengthShift) >> tagBits) }
func lengthOf(header uint64) uint64 { return header % (1 << modeShift) >> lengthShift }

// A record is the words that follow an event's first, and what that says about them.
type record struct {
	kind, mode uint8
	words      [1 << (modeShift - lengthShift)]uint64
}

func (r *record) fields() *C.struct_record { return (*C.struct_record)(unsafe.Pointer(&r.words)) }

func (r *record) peer() int32      { return int32(r.fields().peer) }
func (r *record) tag() uint32      { return uint32(r.fields().tag) }
func (r *record) scope() uint32    { return uint32(r.fields().scope) % tracing.MaxScope }
func (r *record) id() uint32       { return uint32(r.fields().id) }
func (r *record) bytes() uint64    { return uint64(r.fields().bytes) }
func (r *record) received() uint64 { return uint64(r.fields().received) }

// A ring is that of one thread.
type ring struct {
	head, tail *atomic.Uint64
	words      *[ringWords]uint64
}

// memory is all rings of a process. Nothing in it is trusted.
type memory struct {
	shared *C.struct_rings
	rings  []C.struct_ring
}

func memoryAt(mapping []byte) memory {
	rings := mapping[C.sizeof_struct_rings:]
	return memory{
		(*C.struct_rings)(unsafe.Pointer(&mapping[0])),
		unsafe.Slice((*C.struct_ring)(unsafe.Pointer(unsafe.SliceData(rings))), len(rings)/C.sizeof_struct_ring),
	}
}

// Fits reports whether some bytes behind a segment can be its rings.
func Fits(bytes int64) bool {
	return bytes > C.sizeof_struct_rings && (bytes-C.sizeof_struct_rings)%C.sizeof_struct_ring == 0
}

func (m memory) ring(thread int) ring {
	r := &m.rings[thread]
	return ring{
		(*atomic.Uint64)(unsafe.Pointer(&r.head)), (*atomic.Uint64)(unsafe.Pointer(&r.tail)),
		(*[ringWords]uint64)(unsafe.Pointer(&r.words)),
	}
}

// stop has the threads let go of their rings when they next look for room.
func (m memory) stop() {
	atomic.CompareAndSwapUint32((*uint32)(&m.shared.stop), C.NOT_STOPPED, C.STOPPED_BY_COLLECTOR)
}

// stopped returns why and when the probe has stopped tracing by itself, if it has.
func (m memory) stopped() (tracing.Ending, int64) {
	switch atomic.LoadUint32((*uint32)(&m.shared.stop)) {
	case C.STOPPED_BY_STALL:
		return tracing.Undrained, int64(m.shared.stopped)
	case C.STOPPED_BY_THREADS:
		return tracing.Crowded, int64(m.shared.stopped)
	}
	return tracing.Complete, 0
}

func (m memory) hadGaps() bool { return m.shared.gaps != 0 }

const futexWait, futexWake = 0, 1

// awaitBell returns when a ring wants draining, or after some time.
func (m memory) awaitBell(limit time.Duration) {
	timeout := unix.NsecToTimespec(limit.Nanoseconds())
	_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&m.shared.bell)), futexWait, 0,
		uintptr(unsafe.Pointer(&timeout)), 0, 0)
	atomic.StoreUint32((*uint32)(&m.shared.bell), 0)
}

func (m memory) ringBell() {
	atomic.StoreUint32((*uint32)(&m.shared.bell), 1)
	_, _, _ = unix.Syscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&m.shared.bell)), futexWake, 1)
}
