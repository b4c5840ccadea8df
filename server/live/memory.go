package live

import (
	"fmt"
	"os"
	"runtime/debug"

	"cubist/server/memory"
)

// usableMemory returns the bytes that this process may take: the least of the machine's memory, the limits of its
// control group and GOMEMLIMIT.
func usableMemory() int64 {
	const assumed = 8 << 30 // without Linux's /proc
	usable := int64(assumed)
	total, _ := os.ReadFile("/proc/meminfo")
	var kibibytes int64
	if _, err := fmt.Sscanf(string(total), "MemTotal: %d", &kibibytes); err == nil {
		usable = kibibytes << 10
	}
	if limit := memory.Limit(); limit > 0 {
		usable = min(usable, limit)
	}
	return min(usable, debug.SetMemoryLimit(-1))
}
