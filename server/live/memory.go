package live

import (
	"fmt"
	"os"
	"path"
	"runtime/debug"
	"strings"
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
	groups, _ := os.ReadFile("/proc/self/cgroup")
	_, group, _ := strings.Cut(string(groups), "0::")
	for group = path.Clean("/" + strings.TrimSpace(group)); ; group = path.Dir(group) {
		limit, _ := os.ReadFile(path.Join("/sys/fs/cgroup", group, "memory.max"))
		var bytes int64
		if _, err := fmt.Sscan(string(limit), &bytes); err == nil {
			usable = min(usable, bytes)
		}
		if group == "/" {
			return min(usable, debug.SetMemoryLimit(-1))
		}
	}
}
