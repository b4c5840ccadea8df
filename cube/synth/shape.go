package synth

import (
	"fmt"
	"math"
	"math/rand/v2"

	"cubist/arrow"
	"cubist/cube"
)

// A Shape is the size of a profile to run benchmarks on.
type Shape struct {
	Name           string
	Calls          int
	Ranks, Threads int
	Chain          bool // each call path has one child
}

// Shapes stress the amount of data, the call tree, the system tree and the depth of calls.
var Shapes = []Shape{
	{Name: "wide", Calls: 1000, Ranks: 4096, Threads: 8},
	{Name: "deep", Calls: 200_000, Ranks: 64, Threads: 1},
	{Name: "million", Calls: 100, Ranks: 65_536, Threads: 16},
	{Name: "chain", Calls: 30_000, Ranks: 16, Threads: 1, Chain: true},
}

const (
	shapeRanksPerNode = 16
	shapeFunctions    = 2000
	functionsPerFile  = 40
	linesPerFunction  = 30
)

var shapeMPI = []string{
	"MPI_Allreduce", "MPI_Alltoall", "MPI_Barrier", "MPI_Bcast", "MPI_Irecv", "MPI_Isend", "MPI_Recv", "MPI_Send",
	"MPI_Waitall",
}

// Experiment returns a random profile of the shape, the same one each time, with Score-P's four basic metrics. Its
// values take no memory: they are worked out when they are read.
func (s Shape) Experiment() *cube.Experiment {
	e := &cube.Experiment{
		Format: "simulation",
		Attrs:  cube.Attrs{{Key: "Creator", Value: "cubist's generator of random profiles"}},
		System: cluster(s.Ranks, s.Threads, shapeRanksPerNode),
	}
	random := rand.New(rand.NewPCG(uint64(s.Calls), uint64(s.Ranks)))
	s.growTree(e, random)
	values := newShapeValues(e, s.Threads, random)
	add := func(name string, fill func(call, from int, cells arrow.Cells)) {
		addMetric(e, name, func(shape arrow.Shape) *arrow.Table {
			return arrow.Decoded(shape, func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
				fill(row, from, scratch)
				return scratch, nil
			})
		})
	}
	add("visits", values.visits)
	add("time", values.time)
	add("min_time", values.perVisit(0.6))
	add("max_time", values.perVisit(1.9))
	return e
}

// growTree hangs each new call below a random earlier function. A fifth of the calls are to MPI, and stay leaves.
func (s Shape) growTree(e *cube.Experiment, random *rand.Rand) {
	functions := max(1, min(shapeFunctions, s.Calls))
	e.Regions = []cube.Region{functionRegion("main", "src/main.c", 1, linesPerFunction)}
	for f := range functions {
		file, begin := fmt.Sprintf("src/part%02d.c", f/functionsPerFile), 1+f%functionsPerFile*linesPerFunction
		e.Regions = append(e.Regions, functionRegion(fmt.Sprintf("function_%04d", f), file, begin, begin+linesPerFunction-2))
	}
	for _, name := range shapeMPI {
		e.Regions = append(e.Regions, mpiRegion(name))
	}
	parent, region, callers := []cube.ID{cube.None}, []cube.ID{0}, []cube.ID{0}
	for taken := map[[2]cube.ID]bool{}; len(parent) < s.Calls; {
		caller, callee, isMPI := callers[random.IntN(len(callers))], 1+random.IntN(functions), random.IntN(5) == 0
		if s.Chain {
			caller, isMPI = callers[len(callers)-1], len(parent) == s.Calls-1
		}
		if isMPI {
			callee = 1 + functions + random.IntN(len(shapeMPI))
		}
		if call := [2]cube.ID{caller, cube.ID(callee)}; !taken[call] {
			if taken[call] = true; !isMPI {
				callers = append(callers, cube.ID(len(parent)))
			}
			parent, region = append(parent, caller), append(region, cube.ID(callee))
		}
	}
	position, parent := cube.DepthFirst(parent)
	e.Calls = cube.NewCalls(parent, make([]cube.ID, len(parent)))
	for call, at := range position {
		e.Calls.Region[at] = region[call]
	}
}

// shapeValues gives any inclusive value without adding up a subtree. A function's own time follows its location's
// load, and MPI's makes up the difference to the greatest load. The noise of a call path is the step between two random
// numbers, so that of a subtree is the step from its first to its last.
type shapeValues struct {
	end        []cube.ID
	work, wait []float64 // by call path, inclusive
	count      []int64
	load       []float32 // by location
}

const (
	greatestLoad = 1.5
	noiseSeconds = 1e-4
)

func newShapeValues(e *cube.Experiment, threads int, random *rand.Rand) *shapeValues {
	n := e.Calls.Len()
	v := &shapeValues{end: e.Calls.End, work: make([]float64, n), wait: make([]float64, n), count: make([]int64, n)}
	for call := n - 1; call >= 0; call-- {
		own := 0.01 * math.Exp(1.5*random.NormFloat64())
		if e.Regions[e.Calls.Region[call]].Paradigm == "mpi" {
			v.wait[call] = 3 * own
		} else {
			v.work[call] += own
		}
		if v.count[call] = 1; call > 0 {
			v.count[call] += random.Int64N(1000)
			v.work[e.Calls.Parent[call]] += v.work[call]
			v.wait[e.Calls.Parent[call]] += v.wait[call]
		}
	}
	v.load = make([]float32, len(e.System.Locations))
	for location := range v.load {
		wave, node := math.Sin(6*math.Pi*float64(location)/float64(len(v.load))), location/threads/shapeRanksPerNode
		slow := 0.25 * math.Pow(unit(-1, node), 40)
		v.load[location] = float32(1 + 0.15*wave + slow + 0.1*random.Float64())
	}
	return v
}

func (v *shapeValues) visitsAt(call, location int) int64 {
	return v.count[call] + int64(location)&7&(v.count[call]-1)
}

func (v *shapeValues) visits(call, from int, cells arrow.Cells) {
	for i, out := 0, cells.Ints(); i < len(out); i++ {
		out[i] = v.visitsAt(call, from+i)
	}
}

func (v *shapeValues) time(call, from int, cells arrow.Cells) {
	work, wait, end := v.work[call], v.wait[call], int(v.end[call])
	for i, out := 0, cells.Floats(); i < len(out); i++ {
		load, noise := float64(v.load[from+i]), float64(end-call)+unit(end, from+i)-unit(call, from+i)
		out[i] = work*load + wait*(greatestLoad-load) + noiseSeconds*noise
	}
}

// perVisit gives a multiple of the mean time of a visit, or that time itself for a single visit.
func (v *shapeValues) perVisit(factor float64) func(call, from int, cells arrow.Cells) {
	return func(call, from int, cells arrow.Cells) {
		v.time(call, from, cells)
		for i, out := 0, cells.Floats(); i < len(out) && v.count[call] > 1; i++ {
			out[i] *= factor / float64(v.visitsAt(call, from+i))
		}
	}
}

// unit hashes two numbers to one from 0 up to 1, with the finalizer of SplitMix64.
func unit(a, b int) float64 {
	x := (uint64(a)<<32 + uint64(b) + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return float64(int64((x^x>>31)>>11)) / (1 << 53)
}
