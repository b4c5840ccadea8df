package remap

import (
	"cubist/arrow"
	"cubist/cube"
)

// Threads tells an experiment's threads from its other locations, and says where OpenMP runs them together.
type Threads struct {
	All, Masters arrow.Set
	Master       []cube.ID // of each location, or None for one that is no thread of a team
	Parallel     []bool    // marks the call paths in and below parallel regions
}

// ThreadsOf returns the threads of a remapped experiment, as idle time and imbalance see them.
func ThreadsOf(e *cube.Experiment) Threads {
	t := newTeam(e)
	roles := t.roles()
	return Threads{All: roles.threads, Masters: roles.masters, Master: roles.master, Parallel: t.parallel}
}
