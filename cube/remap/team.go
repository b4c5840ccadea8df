package remap

import (
	"sort"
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
	crews            []crew // ascending
}

// A crew is consecutive locations that are workers of one master.
type crew struct{ master, from, to cube.ID }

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
		} else if last := len(r.crews) - 1; last >= 0 && r.crews[last].to == id && r.crews[last].master == master {
			r.crews[last].to++
		} else if master != cube.None {
			r.crews = append(r.crews, crew{master, id, id + 1})
		}
	}
	return r
}

// againstMaster returns a reader that gives workers numbers made of their master's and their own, and others 0.
func (t *team) againstMaster(read cells.Reader, combine func(dst, own []float64, master float64)) cells.Reader {
	return func(slot int32, from int, scratch []float64) ([]float64, error) {
		first, last := cube.ID(from), cube.ID(from+len(scratch))
		crews := t.roles().crews
		crews = crews[sort.Search(len(crews), func(i int) bool { return crews[i].to > first }):]
		crews = crews[:sort.Search(len(crews), func(i int) bool { return crews[i].from >= last })]
		start, end := first, last
		for _, c := range crews {
			start, end = min(start, c.master), max(end, c.master+1)
		}
		spare := cells.Borrow(int(end - start))
		defer cells.Return(spare)
		numbers, err := read(slot, int(start), *spare)
		if err != nil {
			return nil, err
		}
		clear(scratch)
		for _, c := range crews {
			from, to := max(c.from, first), min(c.to, last)
			combine(scratch[from-first:to-first], numbers[from-start:to-start], numbers[c.master-start])
		}
		return scratch, nil
	}
}
