package otf2

import "time"

// IDs index the slices of Definitions. They are dense, whatever numbers the files use.
type (
	StringID    int32
	AttributeID int32
	NodeID      int32
	ProcessID   int32
	LocationID  int32
	RegionID    int32
	GroupID     int32
	CommID      int32
	WindowID    int32
	MetricID    int32
	CounterID   int32
	ParameterID int32
	ContextID   int32
)

// None is the value of an ID or a rank that is undefined.
const None = -1

// Time counts ticks of the trace's clock.
type Time = int64

// Definitions are what the events of a trace refer to.
type Definitions struct {
	Creator     string
	Description string
	Properties  map[string]string // Of the anchor. Names have the form "A::B".
	Clock       Clock

	Strings    []string // Only those that events refer to need to be given to the writer.
	Attributes []AttributeType
	Nodes      []Node
	Processes  []Process  // In the order of their numbers in the file, which for Score-P are the MPI ranks.
	Locations  []Location // The reader orders them by process, then by Number.
	Regions    []Region
	Groups     []Group
	Comms      []Comm
	Windows    []Window
	Counters   []Counter
	Metrics    []Metric
	Parameters []Parameter
	Contexts   []Context
	Topologies []Topology // The writer ignores them.
}

// A Clock says what ticks mean. Events should lie between Start and End, but not every writer keeps to that.
type Clock struct {
	TicksPerSecond int64
	Start, End     Time
	Date           time.Time // Of Start; zero if unknown.
}

// Seconds converts a number of ticks. For a point in time, subtract Start first.
func (c Clock) Seconds(ticks Time) float64 { return float64(ticks) / float64(c.TicksPerSecond) }

// An AttributeType describes a value that events may carry.
type AttributeType struct {
	Name, Description string
	Type              Type
}

// A Node is part of the machine. Parents form no cycle.
type Node struct {
	Name, Class string
	Parent      NodeID
}

// A Process is a group of locations with one address space: an MPI rank, or an accelerator's context.
type Process struct {
	Name        string
	Accelerator bool
	Node        NodeID       // May be None.
	Locations   []LocationID // Ascending, the master thread first. The writer ignores it.
}

// A Location is one stream of events.
type Location struct {
	Number  uint64 // Names its files. Score-P uses thread<<32 | rank.
	Name    string
	Type    LocationType
	Process ProcessID // Never None.
	Events  uint64    // Only a hint.
}

// A Region is a function or another piece of code.
type Region struct {
	Name, Canonical    string // The writer takes Name for an empty Canonical.
	Description, File  string
	BeginLine, EndLine int
	Role               Role
	Paradigm           Paradigm
}

// A Group lists locations. The writer adds the CommLocations group of a paradigm that lacks one. It goes
// before the others, whose IDs then differ when they are read.
type Group struct {
	Name     string
	Type     GroupType
	Paradigm Paradigm
	Members  []LocationID // By rank. A member that the trace does not define is None.

	// GlobalRanks says that events count ranks in the paradigm's CommLocations group.
	GlobalRanks bool
}

// A Comm is an MPI communicator or a team of threads.
type Comm struct {
	Name   string
	Group  GroupID // May be None.
	Parent CommID
	Inter  bool
	Remote GroupID // The second group, if Inter.
}

// A Window is memory for one-sided operations.
type Window struct {
	Name string
	Comm CommID // May be None.
}

// A Counter is one measured quantity. Its values are to be multiplied by Scale.
type Counter struct {
	Name, Description, Unit string
	Source                  CounterSource
	Mode                    CounterMode
	Type                    Type
	Binary                  bool
	Exponent                int
}

// A Metric is a set of counters that are recorded together.
type Metric struct {
	Counters   []CounterID // Never None.
	Occurrence Occurrence
}

// A Parameter names a value of the region that is open.
type Parameter struct {
	Name string
	Type uint8 // 0 string, 1 signed, 2 unsigned.
}

// A Context is a node of a sampled call tree. Parents form no cycle.
type Context struct {
	Region RegionID
	Parent ContextID
	Depth  int32 // 1 for a root. The writer ignores it.
}

// A Topology arranges the ranks of a communicator on a grid.
type Topology struct {
	Name        string
	Comm        CommID // May be None.
	Dimensions  []Dimension
	Coordinates map[int32][]int // By rank, with one number for each dimension.
}

// A Dimension is an axis of a Topology.
type Dimension struct {
	Name     string
	Size     int
	Periodic bool
}
