package paged

import (
	"syscall"
	"unsafe"
)

// preferHugePages spares most page faults and misses of the TLB, which matter when lists are read out of order.
func preferHugePages(start unsafe.Pointer, size uintptr) {
	const huge = 2 << 20
	from, to := uintptr(start)&^(huge-1), (uintptr(start)+size+huge-1)&^(huge-1)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, from, to-from, syscall.MADV_HUGEPAGE) // it is only advice
}
