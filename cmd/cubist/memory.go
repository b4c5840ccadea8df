package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"cubist/cube"
	"cubist/server/memory"
)

// keepWithinMemory fits the heap and the cache to what the machine or the cgroup allows, and returns that.
func keepWithinMemory() (bytes int64) {
	bytes = memory.Limit()
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memory.ForHeap(bytes))
	}
	cube.LimitCache(bytes / 8)
	return bytes
}

// paceCollections lets a large heap grow by a sixth between garbage collections. It is mostly arrays of numbers, which
// cost a collection next to nothing, and login nodes are shared. A small heap may grow by more, or it would be collected
// several times for each live update, on cores that a job may need.
func paceCollections() {
	const leastGrowth, leastPercent, mostPercent = 12 << 20, 17, 400
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(max(leastPercent, min(mostPercent, 100*leastGrowth/max(1, live[0].Value.Uint64())))))
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollections() }, struct{}{}) // after the next one
}
