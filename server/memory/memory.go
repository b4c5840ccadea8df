// Package memory knows how much memory a server may take.
package memory

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Limit returns the bytes that the process's cgroup allows, or else those of the machine.
func Limit() int64 {
	least := uint64(math.MaxInt64)
	for _, limit := range []memlimit.Provider{memlimit.FromCgroup, memlimit.FromSystem} {
		if bytes, err := limit(); err == nil && bytes > 0 {
			least = min(least, bytes)
		}
	}
	return int64(least)
}

// ForHeap returns the part of a limit that the heap may take. The pages of mapped files count against a cgroup too.
func ForHeap(limit int64) int64 { return limit / 4 * 3 }
