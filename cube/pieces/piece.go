// Package pieces is the format of a run while it is measured. Each collector writes one piece, as a stream of changes
// to a file or a server, and any set of pieces assembles into an experiment.
package pieces

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
	Lost     State = "lost" // it has outlived its collector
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

	Traffic Flows   `json:"traffic,omitzero"` // from this rank
	Places  []Place `json:"places,omitempty"`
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

// An Update is one step of a piece.
type Update struct {
	Time time.Time `json:"time"`
	Definitions
	Processes []Process `json:"processes"` // all of them
	Changes   []Change  `json:"-"`
}

// A Piece is what one collector has measured. A copy of it is a state that later updates leave alone.
type Piece struct {
	Definitions
	Time      time.Time
	Processes []Process

	columns columns
	values  []grid // by metric

	defined, described int // bytes that frames have spent on all definitions, and on the latest processes
}

// maxCells bounds call paths × threads × metrics, so that a false frame cannot ask for any amount of memory.
const maxCells = 1 << 33

var errInconsistent = errors.New("it refers to something that it does not define")

// Apply brings the piece up to date. After an error it is as it was.
func (p *Piece) Apply(u *Update) error {
	next, err := p.extended(u)
	if err != nil {
		return err
	}
	drafts := make([]*draft, len(next.values))
	for _, c := range u.Changes {
		if !next.columns.has(c.Process, c.Thread) || !within(c.Metric, len(next.Metrics)) || !within(c.Call, len(next.Calls)) {
			return errInconsistent
		}
		if drafts[c.Metric] == nil {
			drafts[c.Metric] = next.values[c.Metric].draft()
		}
		drafts[c.Metric].set(next.position(c.Cell), c.Value)
	}
	for metric, d := range drafts {
		if d != nil {
			next.values[metric] = d.grid
		}
	}
	*p = next
	return nil
}

// extended returns the piece with all of an update but its changes.
func (p *Piece) extended(u *Update) (next Piece, err error) {
	next = Piece{Time: u.Time, Processes: u.Processes, columns: columnsOf(u.Processes)}
	next.Metrics, next.Regions = append(p.Metrics, u.Metrics...), append(p.Regions, u.Regions...)
	if next.Calls = append(p.Calls, u.Calls...); !next.consistent(len(p.Calls)) {
		return next, errInconsistent
	}
	if next.Size().Cells() > maxCells {
		return next, errors.New("it has more values than a piece can hold")
	}
	next.values = slices.Concat(p.valuesIn(next.columns), make([]grid, len(u.Metrics)))
	return next, nil
}

func within(id int32, n int) bool { return id >= 0 && int(id) < n }

func (p *Piece) consistent(firstNewCall int) bool {
	for id := firstNewCall; id < len(p.Calls); id++ {
		if call := p.Calls[id]; !within(call.Parent+1, id+1) || !within(call.Region, len(p.Regions)) {
			return false
		}
	}
	for i := range p.Processes {
		for _, thread := range p.Processes[i].Threads {
			if !within(thread.At+1, len(p.Calls)+1) {
				return false
			}
		}
	}
	return true
}

// A Size is the extent of a piece or a run along each axis.
type Size struct {
	Calls, Threads, Metrics int
	Text                    int // about how many bytes of names and descriptions it has read from frames
}

// Size returns the extent of the piece.
func (p *Piece) Size() Size {
	return Size{len(p.Calls), p.columns.count(), len(p.Metrics), p.defined + p.described}
}

// Cells returns how many values there can be, as a number that does not overflow.
func (s Size) Cells() float64 { return float64(s.Calls) * float64(s.Threads) * float64(s.Metrics) }
