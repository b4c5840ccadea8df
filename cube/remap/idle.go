package remap

import (
	"maps"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
	"cubist/cube/linear"
)

// leastShortfall is the smallest difference in seconds that counts as a thread missing from a parallel region.
const leastShortfall = 1e-10

// addIdleThreads fills in the time for which OpenMP's worker threads had no work, and adds it to time.
//
// Both are sums of the same terms, so a formula that subtracts one from the other reads only the measured time.
func (t *team) addIdleThreads() {
	kept := visible(t.e, keptIdle)
	if id := t.e.Metrics.Find("omp_idle_threads"); kept != nil && id != cube.None {
		t.e.Metrics.List[id].Void = false // a specification switches it off where it sees no OpenMP
	}
	time, idle := visible(t.e, "time"), vacant(t.e, "omp_idle_threads")
	if !t.openMP && kept == nil || idle == nil || time == nil || time.Type.Derived() || time.Kind != cube.Float {
		return
	}
	measured, _ := linear.TermsOf(time)
	var terms []linear.Term
	if kept != nil {
		terms = []linear.Term{whole(kept.Values)}
	} else {
		terms = t.idleTerms(time)
	}
	idle.Type, idle.Values = cube.Exclusive, linear.New(t.e, cube.Float, terms...)
	time.Type, time.Values = cube.Exclusive, linear.New(t.e, cube.Float, slices.Concat(measured, terms)...)
}

// idleTerms returns the workers' idle time outside parallel regions, and inside those that leave some of them out.
func (t *team) idleTerms(time *cube.Metric) []linear.Term {
	read := cells.Of(time.Values, time.Kind)
	shortfall := t.againstMaster(read, func(dst, own []float64, master float64) {
		for i, seconds := range own {
			if dst[i] = master - seconds; dst[i] < leastShortfall {
				dst[i] = 0
			}
		}
	})
	limited := cells.Store(t.e, cube.Float, false, t.forks, func(call int32, from int, dst []float64) ([]float64, error) {
		return shortfall(t.e.Calls.Slot(call, true), from, dst)
	})
	if m := vacant(t.e, "omp_limited_parallelism"); m != nil {
		m.Type, m.Values = cube.Exclusive, limited
	}
	return []linear.Term{whole(t.newSerialIdle(time.Values, read)), whole(limited)}
}

func whole(values cube.Values) linear.Term {
	return linear.Term{Values: values, Kind: cube.Float, Weights: linear.Uniform(1)}
}

// serialIdle gives each worker the time that its master spends outside parallel regions. It turns each question into
// one about the masters' time, which is far cheaper than reading its own rows.
type serialIdle struct {
	*team
	serial *linear.Form
	cached cube.Values // of itself
}

func (t *team) newSerialIdle(time cube.Values, read cells.Reader) *computed {
	weights := linear.Weights{Of: make([]float64, len(t.parallel)), Class: linear.ByCall(&t.e.Calls)}
	calls := cells.Calls(&t.e.Calls, func(call cube.ID) bool { return !t.parallel[call] })
	for _, call := range calls {
		weights.Of[call] = 1
	}
	serial := linear.New(t.e, cube.Float, linear.Term{Values: time, Kind: cube.Float, Weights: weights})
	rows := cells.Store(t.e, cube.Float, false, calls, t.againstMaster(read, func(dst, _ []float64, master float64) {
		arrow.Repeat(dst, master)
	}))
	s := &serialIdle{team: t, serial: serial}
	s.cached = cube.Cached(s)
	return &computed{s.cached, func() (*cube.Stored, error) { return rows, nil }}
}

// ByCall implements [cube.Values]. Processes with equally many selected workers are asked for together.
func (s *serialIdle) ByCall(locations arrow.Set) (arrow.Vector, error) {
	master := s.roles().master
	workers := make([]int32, len(master))
	for _, r := range locations {
		for id := r.From; id < r.To; id++ {
			if master[id] != cube.None && master[id] != id {
				workers[master[id]]++
			}
		}
	}
	masters := map[int32]arrow.Set{}
	for id := range s.roles().masters.All() {
		if n := workers[id]; n > 0 {
			masters[n] = masters[n].Append(id, id+1)
		}
	}
	sum := arrow.Shape{}.Neutral(arrow.Sum, s.e.Calls.Slots())
	for _, n := range slices.Sorted(maps.Keys(masters)) {
		part, err := s.serial.ByCall(masters[n])
		if err != nil {
			return arrow.Vector{}, err
		}
		sum = sum.Add(part, float64(n))
	}
	return sum, nil
}

// ByLocation implements [cube.Values].
func (s *serialIdle) ByLocation(calls []arrow.Term) (arrow.Vector, error) {
	serial, err := s.serial.ByLocation(calls)
	return serial.Map(serial.Len, func(_ arrow.Op, dst, src []float64) {
		const crewsPerJob = 4096
		crews := s.roles().crews
		arrow.Each(len(crews), crewsPerJob, func(from, to int) {
			for _, c := range crews[from:to] {
				arrow.Repeat(dst[c.from:c.to], src[c.master])
			}
		})
	}), err
}

// Total implements [cube.Values].
func (s *serialIdle) Total(calls []arrow.Term, locations arrow.Set) (arrow.Vector, error) {
	slots, err := s.cached.ByCall(locations)
	return slots.Total(calls), err
}
