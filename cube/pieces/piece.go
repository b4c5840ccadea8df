// Package pieces is the format of a run while it is measured. Each collector writes one piece, as a stream of changes
// to a file or a server, and any set of pieces assembles into an experiment.
package pieces

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"cubist/cube"
)

// Definitions are what a piece's values refer to. Its lists only grow, and items are known by their positions.
type Definitions struct {
	Metrics []Metric      `json:"metrics,omitempty"`
	Regions []cube.Region `json:"regions,omitempty"`
	Calls   []Call        `json:"calls,omitempty"`
}

// A Call is a call path. Its parent comes before it.
type Call struct {
	Parent     cube.ID          `json:"parent"`
	Region     cube.ID          `json:"region"`
	File       string           `json:"file,omitzero"` // of the call site
	Line       int              `json:"line,omitzero"`
	Parameters []cube.Parameter `json:"parameters,omitempty"`
}

// A CallKey is equal for the calls that are one call path. The call site plays no part.
type CallKey struct {
	parent, region cube.ID
	parameters     string
}

// Key returns what tells the call from all others.
func (c Call) Key() CallKey {
	key := CallKey{parent: c.Parent, region: c.Region}
	if c.Parameters != nil {
		key.parameters = fmt.Sprintf("%#v", c.Parameters)
	}
	return key
}

// A RegionKey is equal for the regions that are one piece of code.
type RegionKey struct {
	mangled, file string
	begin         int
}

// KeyOf returns what tells a region from all others.
func KeyOf(r cube.Region) RegionKey { return RegionKey{cmp.Or(r.MangledName, r.Name), r.File, r.Begin} }

// A State says whether a process still runs.
type State string

// The states.
const (
	Running  State = "running"
	Finished State = "finished"
	Killed   State = "killed"
)

// A Process is one measured process, apart from its values.
type Process struct {
	Host    string     `json:"host"`
	PID     int        `json:"pid"`
	Started time.Time  `json:"started"`
	Seconds float64    `json:"seconds"` // for which it has run
	State   State      `json:"state"`
	Attrs   cube.Attrs `json:"attrs,omitempty"`
	// Rank and Ranks come from MPI, or else from the launcher. Ranks is 0 without either.
	Rank  int  `json:"rank"`
	Ranks int  `json:"ranks"`
	MPI   bool `json:"mpi,omitzero"`
	// Idle is set while nothing has been recorded but its start, as for a launcher or a shell.
	Idle     bool     `json:"idle,omitzero"`
	Warnings []string `json:"warnings,omitempty"`
	Threads  []Thread `json:"threads"`

	Traffic []cube.Flow `json:"traffic,omitempty"` // from this rank
	Places  []Place     `json:"places,omitempty"`
}

// A Place is where a process lies in a Cartesian topology. Places with the same name and dimensions share one.
type Place struct {
	Topology    string           `json:"topology"`
	Dimensions  []cube.Dimension `json:"dimensions"`
	Coordinates []int32          `json:"coordinates"`
	Threads     []int            `json:"threads,omitempty"` // that lie there; none means all
}

// A Thread is a location.
type Thread struct {
	Name  string  `json:"name"`
	Order int     `json:"order,omitzero"` // threads start in any order, and are shown in this one
	At    cube.ID `json:"at"`             // the call that it is in, or [cube.None]
}

// A Cell names one value of a piece.
type Cell struct{ Process, Thread, Metric, Call int32 }

// A Change gives a cell a new value.
type Change struct {
	Cell
	Value float64
}

// An Update is one step of a piece's stream.
type Update struct {
	Whole bool      `json:"whole,omitzero"` // it starts from nothing
	Time  time.Time `json:"time"`
	Definitions
	Processes []Process `json:"processes"` // all of them
	Changes   []Change  `json:"-"`
}

// A Piece is what one collector has measured.
type Piece struct {
	Definitions
	Time      time.Time
	Processes []Process
	// values holds exclusive values by call. A row may be short or missing where they are zero.
	values map[row][]float64
}

type row struct{ process, thread, metric int32 }

var errInconsistent = errors.New("it refers to something that it does not define")

// Value returns a cell's exclusive value.
func (p *Piece) Value(c Cell) float64 {
	if values := p.Row(c.Process, c.Thread, c.Metric); int(c.Call) < len(values) {
		return values[c.Call]
	}
	return 0
}

// Row returns the exclusive values of a thread by call, without the zeros at the end. The caller must not change them.
func (p *Piece) Row(process, thread, metric int32) []float64 {
	return p.values[row{process, thread, metric}]
}

// Apply brings the piece up to date. After an error it is as it was.
func (p *Piece) Apply(u *Update) error {
	next := *p
	if u.Whole || p.values == nil {
		next = Piece{values: map[row][]float64{}}
	}
	known := len(next.Calls)
	next.Time, next.Processes = u.Time, u.Processes
	next.Metrics, next.Regions = append(next.Metrics, u.Metrics...), append(next.Regions, u.Regions...)
	if next.Calls = append(next.Calls, u.Calls...); !next.consistent(known, u.Changes) {
		return errInconsistent
	}
	for _, c := range u.Changes {
		key := row{c.Process, c.Thread, c.Metric}
		values := next.values[key]
		if missing := int(c.Call) + 1 - len(values); missing > 0 {
			values = append(values, make([]float64, missing)...)
			next.values[key] = values
		}
		values[c.Call] = c.Value
	}
	*p = next
	return nil
}

func (p *Piece) consistent(firstNewCall int, changes []Change) bool {
	within := func(id int32, n int) bool { return id >= 0 && int(id) < n }
	for id := firstNewCall; id < len(p.Calls); id++ {
		if call := p.Calls[id]; !within(call.Parent+1, id+1) || !within(call.Region, len(p.Regions)) {
			return false
		}
	}
	for _, process := range p.Processes {
		for _, thread := range process.Threads {
			if !within(thread.At+1, len(p.Calls)+1) {
				return false
			}
		}
	}
	for _, c := range changes {
		if !within(c.Process, len(p.Processes)) || !within(c.Thread, len(p.Processes[c.Process].Threads)) ||
			!within(c.Metric, len(p.Metrics)) || !within(c.Call, len(p.Calls)) {
			return false
		}
	}
	return true
}

// Whole returns the one update that gives the piece as it is.
func (p *Piece) Whole() *Update {
	u := &Update{Whole: true, Time: p.Time, Definitions: p.Definitions, Processes: p.Processes}
	for key, values := range p.values {
		for call, v := range values {
			if v != 0 {
				u.Changes = append(u.Changes, Change{Cell{key.process, key.thread, key.metric, int32(call)}, v})
			}
		}
	}
	return u
}
