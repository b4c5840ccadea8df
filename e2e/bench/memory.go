package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// watchMemory samples the anonymous memory of a process until peak is called. The kernel's own peak is of no use here,
// since it counts the pages of mapped files. Without Linux's /proc the peak is 0.
func watchMemory(pid int) (peak func() int64) {
	return watch(func() int64 { return anonymousBytes(pid) })
}

// largestRunning returns the most anonymous memory of any process that runs a program.
func largestRunning(program string) (bytes int64) {
	links, _ := filepath.Glob("/proc/[0-9]*/exe") // the pattern is valid
	for _, link := range links {
		if target, _ := os.Readlink(link); target == program {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(link)))
			bytes = max(bytes, anonymousBytes(pid))
		}
	}
	return bytes
}

func watch(sample func() int64) (peak func() int64) {
	done, result := make(chan struct{}), make(chan int64)
	go func() {
		var most int64
		for ticks := time.Tick(5 * time.Millisecond); ; {
			select {
			case <-ticks:
				most = max(most, sample())
			case <-done:
				result <- max(most, sample())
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
