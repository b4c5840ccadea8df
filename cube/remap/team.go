package remap

import (
	"strings"
	"sync"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
)

// A team is the threads of an experiment, and the call paths on which OpenMP runs them together.
type team struct {
	e      *cube.Experiment
	openMP bool
	// parallel marks the call paths in and below parallel regions, and forks lists the outermost of those regions.
	parallel []bool
	forks    []cube.ID
	roles    func() *roles
}

// roles tells master threads from workers. Device streams and other locations are neither.
type roles struct {
	master           []cube.ID // of each location, or None
	masters, threads arrow.Set
}

func newTeam(e *cube.Experiment) *team {
	t := &team{e: e, parallel: make([]bool, e.Calls.Len())}
	t.roles = sync.OnceValue(t.findRoles)
	forks := make([]bool, len(e.Regions))
	for id := range e.Regions {
		forks[id] = isFork(&e.Regions[id])
	}
	for call, parent := range e.Calls.Parent {
		call := cube.ID(call)
		// A task tree repeats work that was done in a parallel region.
		inside := call >= e.Calls.Tasks || parent != cube.None && t.parallel[parent]
		if t.parallel[call] = inside || forks[e.Calls.Region[call]]; t.parallel[call] && !inside {
			t.forks = append(t.forks, call)
		}
	}
	t.openMP = len(t.forks) > 0 && visible(e, "omp_time") != nil
	return t
}

// isFork reports whether a region starts parallel execution. CubeLib counts OpenMP's functions, such as omp_init_lock.
func isFork(r *cube.Region) bool {
	return strings.HasPrefix(r.Name, "!$omp parallel @") || r.File == "OMP"
}

func (t *team) findRoles() *roles {
	system := &t.e.System
	isThread := make([]bool, len(system.Labels))
	for id, label := range system.Labels {
		isThread[id] = label.Type != "gpu" && label.Type != "accelerator stream" && label.Type != "metric"
		// The program's own threads are no part of OpenMP's teams, so they are not idle between its regions.
		isThread[id] = isThread[id] && (!t.openMP || !strings.HasPrefix(label.Name, "Pthread "))
	}
	r := &roles{master: make([]cube.ID, len(system.Locations))}
	for node := range system.Len() {
		master := cube.None
		for _, id := range system.Order[system.First[node]:system.First[node+1]] {
			if r.master[id] = cube.None; isThread[system.Locations[id].Label] {
				if master == cube.None {
					master = id
				}
				r.master[id] = master
			}
		}
	}
	for id, master := range r.master {
		id := cube.ID(id)
		if master != cube.None {
			r.threads = r.threads.Append(id, id+1)
		}
		if master == id {
			r.masters = r.masters.Append(id, id+1)
		}
	}
	return r
}

// againstMaster returns a reader that gives each worker a number made of its master's and its own, and others 0.
func (t *team) againstMaster(read cells.Reader, combine func(master, own float64) float64) cells.Reader {
	return func(slot int32, from int, scratch []float64) ([]float64, error) {
		masters := t.roles().master[from:][:len(scratch)]
		start, end := from, from+len(scratch)
		for _, master := range masters {
			if master != cube.None {
				start, end = min(start, int(master)), max(end, int(master)+1)
			}
		}
		spare := cells.Borrow(end - start)
		defer cells.Return(spare)
		numbers, err := read(slot, start, *spare)
		if err != nil {
			return nil, err
		}
		for i, master := range masters {
			if scratch[i] = 0; master != cube.None && int(master) != from+i {
				scratch[i] = combine(numbers[int(master)-start], numbers[from+i-start])
			}
		}
		return scratch, nil
	}
}
