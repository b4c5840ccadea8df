// Package tracing turns what the collectors of a run have recorded into one OTF2 trace.
//
// Collectors write the event files in place, with IDs and clocks of their own. Each also keeps a [Part] that says what
// those mean. So completing a trace of any size takes only definitions, and can be done again as the run goes on.
package tracing

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/output"
	"cubist/cube/pieces"
	"cubist/measure/otf2"
)

// Extension ends the name of a part, which lies among the pieces.
const Extension = ".part"

// Anchor returns the path of an experiment directory's trace.
func Anchor(dir string) string { return filepath.Join(dir, "traces"+otf2.Extension) }

// A Part is what one collector knows about the events that it has written. Its times are ticks of its host's clock.
type Part struct {
	Host        string
	First, Last Reading
	Regions     []cube.Region
	Groups      [][]int32 // of world ranks; the first is empty, and stands for all
	Processes   []Process
}

// A Reading is one moment in ticks and in Unix nanoseconds.
type Reading struct{ Ticks, Nanoseconds int64 }

// A Process is one whose events have been written. They refer to its lists by position, unless one says otherwise.
type Process struct {
	Rank, Ranks int // as in [pieces.Process]
	MPI, Idle   bool
	Started     otf2.Time
	// All that happened between From and To has been written.
	From, To otf2.Time
	Latest   otf2.Time // No event is later.
	Ending   Ending
	Gaps     bool      // recording has been off
	Pthreads bool      // it has created POSIX threads
	Stalled  otf2.Time // how long its threads have waited for the collector

	Threads    []Thread // by the index that the probe gave them
	Comms      []Comm   // in the order of their creation
	Teams      []Team
	Windows    []Window // in the order of their creation
	Counters   []string
	Parameters []otf2.Parameter
	Strings    []string
	Meetings   []Meeting
}

// An Ending says why the events of a process end where they do. All but the first are phrases for the user.
type Ending string

// The endings.
const (
	Complete   Ending = ""
	Unfinished Ending = "the run had not ended"
	Crashed    Ending = "a process did not reach its end"
	AtLimit    Ending = "it reached its size limit (--trace-limit)"
	AtWindow   Ending = "the window closed"
	Unwritable Ending = "its files could not be written"
	Undrained  Ending = "the collector took no events for half a minute"
	Crowded    Ending = "a process had more threads than can be traced"
)

// A Thread is a location.
type Thread struct {
	Number uint64 // of its file
	Name   string
	Events uint64
}

// A Comm is an MPI communicator other than the world. Groups are positions in [Part.Groups].
type Comm struct {
	Scope, Parent uint32 // numbers that the probe gives; the parent is 0 if its members share none
	Group, Remote otf2.GroupID
	Inter         bool
}

// A Team is the threads of an OpenMP parallel region.
type Team struct {
	Threads []int32     // the master first
	Parent  otf2.CommID // the team that its master was in, or None
}

// A Window is memory for one-sided operations. Events know it by its scope.
type Window struct{ Scope, Comm uint32 }

// A Meeting is a call that no rank of the world leaves before all have entered it.
type Meeting struct {
	Number       uint32 // the same on all ranks
	Enter, Leave otf2.Time
}

const (
	// WorldScope is the scope of MPI_COMM_WORLD.
	WorldScope = 1
	// MaxScope bounds the communicators and the windows of a process.
	MaxScope = 1 << 24
	// AllThreads is the ID that events have for the POSIX threads of their process.
	AllThreads otf2.CommID = 0
)

// CommID is the ID that events have for the MPI communicator with a scope.
func CommID(scope uint32) otf2.CommID { return otf2.CommID(2 * scope) }

// TeamID is the ID that events have for the team at a position.
func TeamID(position int) otf2.CommID { return otf2.CommID(2*position + 1) }

// Add puts a process into the part. The first process of a world keeps the meetings for all on the node, narrowed to the
// time that all of them were inside.
func (p *Part) Add(process Process) {
	for i := range p.Processes {
		if first := &p.Processes[i]; len(first.Meetings) > 0 && first.Ranks == process.Ranks && first.Rank != process.Rank &&
			first.Started < process.Latest && process.Started < first.Latest {
			first.Meetings, process.Meetings = narrowed(first.Meetings, process.Meetings), nil
		}
	}
	p.Processes = append(p.Processes, process)
}

func narrowed(meetings, others []Meeting) []Meeting {
	meetings = slices.Clone(meetings)
	for i, m := range meetings {
		at, found := slices.BinarySearchFunc(others, m.Number, func(o Meeting, n uint32) int { return cmp.Compare(o.Number, n) })
		if found && others[at].Enter <= m.Leave && m.Enter <= others[at].Leave {
			meetings[i] = Meeting{m.Number, max(m.Enter, others[at].Enter), min(m.Leave, others[at].Leave)}
		}
	}
	return meetings
}

// Save replaces the part's file.
func (p *Part) Save(path string) error {
	return output.Replace(path, func(w io.Writer) error { return json.MarshalWrite(w, p, jsontext.AllowInvalidUTF8(true)) })
}

func readParts(dir string) (parts []*Part, err error) {
	entries, err := os.ReadDir(filepath.Join(dir, pieces.Folder))
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == Extension && !strings.HasPrefix(name, ".") {
			path, part := filepath.Join(dir, pieces.Folder, name), new(Part)
			content, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			if err := json.Unmarshal(content, part); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			parts = append(parts, part)
		}
	}
	return parts, err
}
