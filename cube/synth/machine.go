package synth

import (
	"iter"
	"strings"

	"cubist/cube"
)

// The simulated machine runs a cube of ranks that wraps around in x and y.
const (
	demoSide         = 4
	demoRanks        = demoSide * demoSide * demoSide
	demoThreads      = 4
	demoLocations    = demoRanks * demoThreads
	demoRanksPerNode = 8

	slowNode     = 5 // counted from 0
	slowNodeCost = 1.32

	latency        = 2e-6 // seconds
	networkSpeed   = 6e9  // bytes per second
	forkDuration   = 3e-6 // seconds
	entryDuration  = 2e-7 // seconds
	collectiveHops = 6
)

var (
	arithmetic = style{2.6, 0.0002}
	streaming  = style{0.9, 0.011}
	gathering  = style{0.6, 0.019}
	spinning   = style{1.4, 0.00001}
)

// A machine simulates MPI and OpenMP. Waits are not made up: they follow from when each location arrives.
type machine struct{ recorder }

func master(rank int) int { return rank * demoThreads }

// everyRank is a number that is the same on all ranks.
func everyRank(n float64) func(rank int) float64 { return func(int) float64 { return n } }

// onMasters turns a number for each rank into one for its first thread.
func onMasters(byRank func(rank int) float64) func(location int) float64 {
	return func(location int) float64 {
		if location%demoThreads != 0 {
			return 0
		}
		return byRank(location / demoThreads)
	}
}

func coordinates(rank int) (x, y, z int) {
	return rank / demoSide / demoSide, rank / demoSide % demoSide, rank % demoSide
}

func neighbours(rank int) iter.Seq[int] {
	return func(yield func(int) bool) {
		x, y, z := coordinates(rank)
		for _, to := range [][3]int{{x - 1, y, z}, {x + 1, y, z}, {x, y - 1, z}, {x, y + 1, z}, {x, y, z - 1}, {x, y, z + 1}} {
			column := (to[0]+demoSide)%demoSide*demoSide + (to[1]+demoSide)%demoSide
			if to[2] >= 0 && to[2] < demoSide && !yield(column*demoSide+to[2]) {
				return
			}
		}
	}
}

// callee returns the call of a function or of MPI from the current call path.
func (m *machine) callee(name string) *callPath {
	return m.child(name, func() (cube.Region, *cube.CallSite) {
		var site *cube.CallSite
		if caller := &m.current.region; caller.File != "" {
			site = &cube.CallSite{File: caller.File, Line: lineOf(caller, name+"(")}
		}
		if strings.HasPrefix(name, "MPI_") {
			return mpiRegion(name), site
		}
		return sourceFunction(name), site
	})
}

// call has the first thread of every rank call a function once.
func (m *machine) call(name string, body func()) { m.calls(name, everyRank(1), body) }

func (m *machine) calls(name string, times func(rank int) float64, body func()) {
	m.visit(m.callee(name), onMasters(times), func() {
		m.serially(arithmetic, func(rank int) float64 { return entryDuration * times(rank) })
		body()
	})
}

// leaf calls a function that calls no other.
func (m *machine) leaf(name string, how style, duration func(rank int) float64) {
	m.call(name, func() { m.serially(how, duration) })
}

func (m *machine) serially(how style, duration func(rank int) float64) {
	for rank := range demoRanks {
		m.compute(master(rank), duration(rank), how)
	}
}

// compute does work that takes a healthy core some time. The slow node needs more cycles for the same instructions.
func (m *machine) compute(location int, duration float64, how style) {
	cost := 1 + 0.03*m.noise(location)
	if location/demoThreads/demoRanksPerNode == slowNode {
		cost *= slowNodeCost
	}
	how.instructionsPerCycle /= cost
	m.spend(location, duration*cost, how)
}

func (m *machine) waitUntil(location int, time float64) {
	m.spend(location, max(0, time-m.clock[location]), spinning)
}

// parallel runs the current function's parallel loop, whose body moves every thread's clock.
func (m *machine) parallel(body func()) {
	parallel, loop, barrier := sourceLoop(&m.current.region)
	inside := func(region cube.Region, body func()) {
		path := m.child(region.Name, func() (cube.Region, *cube.CallSite) { return region, nil })
		m.visit(path, func(int) float64 { return 1 }, body)
	}
	for location := range m.clock {
		m.clock[location] = m.clock[master(location/demoThreads)]
	}
	inside(parallel, func() {
		m.onThreads(spinning, func(int, int) float64 { return forkDuration })
		inside(loop, func() {
			body()
			inside(barrier, m.joinThreads)
		})
	})
}

func (m *machine) onThreads(how style, duration func(rank, thread int) float64) {
	for location := range demoLocations {
		m.compute(location, duration(location/demoThreads, location%demoThreads), how)
	}
}

func (m *machine) joinThreads() {
	for rank := range demoRanks {
		last := 0.0
		for thread := range demoThreads {
			last = max(last, m.clock[master(rank)+thread])
		}
		for thread := range demoThreads {
			m.waitUntil(master(rank)+thread, last+latency)
		}
	}
}

// collective calls an operation that ends some time after the last rank has entered it.
func (m *machine) collective(name string, duration float64, sent, received func(rank int) float64) {
	m.call(name, func() {
		last := 0.0
		for rank := range demoRanks {
			last = max(last, m.clock[master(rank)])
		}
		for rank := range demoRanks {
			m.waitUntil(master(rank), last+duration+collectiveHops*latency)
			m.add(bytesSent, master(rank), sent(rank))
			m.add(bytesReceived, master(rank), received(rank))
		}
	})
}

// synchronize is a collective operation that moves no data between ranks.
func (m *machine) synchronize(name string, duration float64) {
	m.collective(name, duration, everyRank(0), everyRank(0))
}

// exchange has each rank send a message to each of its neighbours, after some work to prepare them.
func (m *machine) exchange(bytes func(from int) float64, prepare func()) {
	const faces = 6
	m.calls("MPI_Irecv", everyRank(faces), func() { m.serially(arithmetic, everyRank(faces*latency/4)) })
	prepare()
	m.calls("MPI_Isend", everyRank(faces), func() {
		m.serially(arithmetic, everyRank(faces*latency))
		for rank := range demoRanks {
			for range neighbours(rank) {
				m.add(bytesSent, master(rank), bytes(rank))
			}
		}
	})
	sentAt := m.clock
	m.call("MPI_Waitall", func() {
		for rank := range demoRanks {
			for from := range neighbours(rank) {
				m.waitUntil(master(rank), max(sentAt[master(from)], m.clock[master(rank)])+bytes(from)/networkSpeed)
				m.add(bytesReceived, master(rank), bytes(from))
			}
		}
	})
}
