package synth

import (
	"math"

	"cubist/arrow"
	"cubist/cube"
)

// The quantities that a recorder adds up, each exclusive of the calls made.
const (
	visits = iota
	seconds
	instructions
	cacheMisses
	bytesSent
	bytesReceived
	quantities
)

const cyclesPerSecond = 2.4e9

// A callPath is a node of the call tree while it grows.
type callPath struct {
	region   cube.Region
	site     *cube.CallSite
	serial   int // in the order of first visits
	children []*callPath

	sums              [quantities][demoLocations]float64
	shortest, longest [demoLocations]float64
}

// child returns the call of a region from here, which it defines on the first visit.
func (r *recorder) child(name string, define func() (cube.Region, *cube.CallSite)) *callPath {
	for _, child := range r.current.children {
		if child.region.Name == name {
			return child
		}
	}
	r.paths++
	child := &callPath{serial: r.paths}
	child.region, child.site = define()
	arrow.Min.Fill(child.shortest[:])
	r.current.children = append(r.current.children, child)
	return child
}

// A recorder does for a simulated program what a profiler does for a real one. All locations move through the program
// together, each with its own clock.
type recorder struct {
	current *callPath
	paths   int
	clock   [demoLocations]float64
	// weight is how many passes the one being simulated stands for.
	weight float64
}

// visit runs body inside a call path, and counts it for the locations that make the call some number of times.
func (r *recorder) visit(path *callPath, calls func(location int) float64, body func()) {
	outer, entered := r.current, r.clock
	r.current = path
	body()
	r.current = outer
	for location, now := range r.clock {
		if n := math.Round(calls(location)); n > 0 {
			path.sums[visits][location] += n * r.weight
			// The passes that are not simulated would have varied a little.
			each, spread := (now-entered[location])/n, 1+0.02*math.Log(n*r.weight)*(1+r.noise(location))
			path.shortest[location] = min(path.shortest[location], each/spread)
			path.longest[location] = max(path.longest[location], each*spread*spread)
		}
	}
}

// A style is how hard code of some sort drives the processor.
type style struct{ instructionsPerCycle, missesPerInstruction float64 }

// spend moves a location's clock on, inside the current call path.
func (r *recorder) spend(location int, duration float64, how style) {
	r.clock[location] += duration
	r.add(seconds, location, duration)
	executed := duration * cyclesPerSecond * how.instructionsPerCycle
	r.add(instructions, location, executed)
	r.add(cacheMisses, location, executed*how.missesPerInstruction)
}

func (r *recorder) add(quantity, location int, amount float64) {
	r.current.sums[quantity][location] += amount * r.weight
}

// repeat runs body n times. After one pass through a body that synchronizes all ranks, every further pass is the same,
// so the second stands for all of them.
func (r *recorder) repeat(n int, body func()) {
	body()
	rest, weight, before := float64(n-1), r.weight, r.clock
	r.weight *= rest
	body()
	r.weight = weight
	for location, now := range r.clock {
		r.clock[location] += (now - before[location]) * (rest - 1)
	}
}

// noise is a number between -1 and 1 that is fixed for a location in the current call path.
func (r *recorder) noise(location int) float64 {
	return unit(r.current.serial, location) + unit(r.current.serial, demoLocations+location) - 1
}

// unit hashes two numbers to one from 0 up to 1, with the finalizer of SplitMix64.
func unit(a, b int) float64 {
	x := (uint64(a)<<32 + uint64(b) + 1) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return float64(int64((x^x>>31)>>11)) / (1 << 53)
}

// finish gives an experiment the call tree below root, and its metrics.
func finish(e *cube.Experiment, root *callPath) {
	paths := numberCalls(e, root)
	add := func(name string, value func(path *callPath, location int) float64) {
		addMetric(e, name, func(shape arrow.Shape) *arrow.Table {
			values := make([]float64, shape.Rows*demoLocations)
			for call := e.Calls.Len() - 1; call >= 0; call-- {
				row := values[call*demoLocations:][:demoLocations]
				for location := range row {
					if row[location] += value(paths[call], location); shape.Integer {
						row[location] = math.Round(row[location])
					}
				}
				if parent := e.Calls.Parent[call]; parent != cube.None && scorePMetrics[name].Type == cube.Inclusive {
					arrow.Sum.Into(values[parent*demoLocations:], row, 1)
				}
			}
			cells := arrow.CellsOf(values)
			for i, counts := 0, cells.Ints(); shape.Integer && i < len(counts); i++ {
				counts[i] = int64(values[i])
			}
			return arrow.Wrap(shape, cells)
		})
	}
	sum := func(quantity int, factor float64) func(*callPath, int) float64 {
		return func(path *callPath, location int) float64 { return factor * path.sums[quantity][location] }
	}
	add("visits", sum(visits, 1))
	add("time", sum(seconds, 1))
	add("min_time", func(path *callPath, location int) float64 { return path.shortest[location] })
	add("max_time", func(path *callPath, location int) float64 { return path.longest[location] })
	add("bytes_sent", sum(bytesSent, 1))
	add("bytes_received", sum(bytesReceived, 1))
	add("PAPI_TOT_CYC", sum(seconds, cyclesPerSecond))
	add("PAPI_TOT_INS", sum(instructions, 1))
	add("PAPI_L3_TCM", sum(cacheMisses, 1))
}

// numberCalls sets an experiment's regions and call tree, and returns the call paths in their order.
func numberCalls(e *cube.Experiment, root *callPath) (paths []*callPath) {
	var parents, regions []cube.ID
	regionNamed := map[string]cube.ID{}
	var number func(path *callPath, parent cube.ID)
	number = func(path *callPath, parent cube.ID) {
		if _, ok := regionNamed[path.region.Name]; !ok {
			regionNamed[path.region.Name], e.Regions = cube.ID(len(e.Regions)), append(e.Regions, path.region)
		}
		id := cube.ID(len(paths))
		paths, parents, regions = append(paths, path), append(parents, parent), append(regions, regionNamed[path.region.Name])
		for _, child := range path.children {
			number(child, id)
		}
	}
	number(root, cube.None)
	e.Calls = cube.NewCalls(parents, regions)
	for call, path := range paths {
		if path.site != nil {
			e.Calls.Sites[cube.ID(call)] = path.site
		}
	}
	return paths
}
