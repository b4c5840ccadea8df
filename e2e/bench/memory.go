package main

import (
	"fmt"
	"os"
	"strings"
	"time"
)

// watchMemory samples the anonymous memory of a process until peak is called. The kernel's own peak is of no use here,
// since it counts the pages of mapped files. Without Linux's /proc the peak is 0.
func watchMemory(pid int) (peak func() int64) {
	done, result := make(chan struct{}), make(chan int64)
	go func() {
		var most int64
		for ticks := time.Tick(5 * time.Millisecond); ; {
			select {
			case <-ticks:
				most = max(most, anonymousBytes(pid))
			case <-done:
				result <- max(most, anonymousBytes(pid))
				return
			}
		}
	}()
	return func() int64 {
		close(done)
		return <-result
	}
}

func anonymousBytes(pid int) (bytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // it may have ended
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	_, _ = fmt.Sscan(rest, &bytes)
	return bytes << 10
}
