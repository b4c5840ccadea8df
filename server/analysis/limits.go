package analysis

import (
	"runtime"

	"cubist/cube/load"
	"cubist/measure/otf2"
	"cubist/server/memory"
)

// Limits say how much of the machine an analysis may take.
type Limits struct {
	Cores int
	// Memory is the most that it may take, in bytes. Above Unasked an analysis does not start by itself.
	Memory, Unasked int64
}

// MachineLimits suits a login node that others use too. It keeps to the process's cgroup, as GOMAXPROCS does.
func MachineLimits() Limits {
	const mostCores, mostUnasked = 4, 2 << 30
	limit := memory.Limit()
	return Limits{
		Cores: min(max(1, runtime.GOMAXPROCS(0)/2), mostCores), Memory: memory.ForHeap(limit), Unasked: min(limit/4, mostUnasked),
	}
}

// These are about the most that the traces of MPI programs need.
const (
	fileBytesPerEvent = 12
	memoryPerEvent    = 30
	memoryPerLocation = 16 << 10
)

// judge estimates what a trace needs. It goes by the sizes of files, since the counts in a trace are only hints.
func (l Limits) judge(anchor string) Status {
	trace, err := otf2.Open(anchor)
	if err != nil {
		return Status{State: Failed, Problem: load.Plain(err).Error()}
	}
	s := Status{State: NotStarted}
	for id, location := range trace.Locations {
		size := trace.Size(otf2.LocationID(id))
		s.Bytes += size
		s.Memory += max(size/fileBytesPerEvent, int64(min(location.Events, uint64(size/2))))*memoryPerEvent + memoryPerLocation
	}
	if s.Memory > l.Memory {
		s.State = TooLarge
	} else if s.Memory > l.Unasked {
		s.State = Large
	}
	return s
}
