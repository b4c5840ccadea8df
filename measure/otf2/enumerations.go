package otf2

import (
	"math"
	"strconv"
)

// A Paradigm is a programming model. Values beyond those named here are kept.
type Paradigm uint8

// The paradigms that cubist tells apart.
const (
	User        Paradigm = 1
	Compiler    Paradigm = 2
	OpenMP      Paradigm = 3
	MPI         Paradigm = 4
	CUDA        Paradigm = 5
	Measurement Paradigm = 6
	Pthread     Paradigm = 7
	SHMEM       Paradigm = 13
	OpenACC     Paradigm = 18
	OpenCL      Paradigm = 19
	Sampling    Paradigm = 21
	NoParadigm  Paradigm = 22
	HIP         Paradigm = 23
	Kokkos      Paradigm = 24
)

var paradigmNames = []string{
	"unknown", "user", "compiler", "openmp", "mpi", "cuda", "measurement", "pthread", "hmpp", "ompss", "hardware",
	"gaspi", "upc", "shmem", "winthread", "qtthread", "acethread", "tbbthread", "openacc", "opencl", "mtapi",
	"sampling", "none", "hip", "kokkos",
}

// String gives the name that CUBE profiles use.
func (p Paradigm) String() string { return nameOf(paradigmNames, p) }

// A Role says what a region does.
type Role uint8

// The roles, in the order of their values.
const (
	RoleUnknown Role = iota
	RoleFunction
	RoleWrapper
	RoleLoop
	RoleCode
	RoleParallel
	RoleSections
	RoleSection
	RoleWorkshare
	RoleSingle
	RoleSingleBlock
	RoleMaster
	RoleCritical
	RoleCriticalBlock
	RoleAtomic
	RoleBarrier
	RoleImplicitBarrier
	RoleFlush
	RoleOrdered
	RoleOrderedBlock
	RoleTask
	RoleTaskCreate
	RoleTaskWait
	RoleOneToAll
	RoleAllToOne
	RoleAllToAll
	RoleOtherCollective
	RoleFileIO
	RolePointToPoint
	RoleRMA
	RoleDataTransfer
	RoleArtificial
	RoleThreadCreate
	RoleThreadWait
	RoleTaskUntied
	RoleAllocate
	RoleDeallocate
	RoleReallocate
	RoleFileIOMetadata
)

var roleNames = []string{
	"unknown", "function", "wrapper", "loop", "code", "parallel", "sections", "section", "workshare", "single",
	"single sblock", "master", "critical", "critical sblock", "atomic", "barrier", "implicit barrier", "flush",
	"ordered", "ordered sblock", "task", "task create", "taskwait", "one2all", "all2one", "all2all",
	"other collective", "file io", "point2point", "rma", "data transfer", "artificial", "thread create",
	"thread wait", "task untied", "allocate", "deallocate", "reallocate", "file io metadata",
}

// String gives the name that CUBE profiles use.
func (r Role) String() string { return nameOf(roleNames, r) }

// An Op is a collective operation.
type Op uint8

// The operations, in the order of their values.
const (
	Barrier Op = iota
	Bcast
	Gather
	Gatherv
	Scatter
	Scatterv
	Allgather
	Allgatherv
	Alltoall
	Alltoallv
	Alltoallw
	Allreduce
	Reduce
	ReduceScatter
	Scan
	Exscan
	ReduceScatterBlock
	CreateHandle
	DestroyHandle
	Allocate
	Deallocate
	CreateHandleAndAllocate
	DestroyHandleAndDeallocate
)

var opNames = []string{
	"Barrier", "Bcast", "Gather", "Gatherv", "Scatter", "Scatterv", "Allgather", "Allgatherv", "Alltoall", "Alltoallv",
	"Alltoallw", "Allreduce", "Reduce", "Reduce_scatter", "Scan", "Exscan", "Reduce_scatter_block", "Create_handle",
	"Destroy_handle", "Allocate", "Deallocate", "Create_handle_and_allocate", "Destroy_handle_and_deallocate",
}

// String gives the name of the MPI function, without its prefix.
func (o Op) String() string { return nameOf(opNames, o) }

func nameOf[T ~uint8](names []string, value T) string {
	if int(value) < len(names) {
		return names[value]
	}
	return strconv.Itoa(int(value))
}

// A LocationType says what produces a location's events.
type LocationType uint8

// The types of locations.
const (
	Thread LocationType = iota + 1
	Stream
	CountersOnly
)

// A GroupType says what a group is for. Groups of other types than these have no members here.
type GroupType uint8

// The groups of locations.
const (
	LocationSet   GroupType = 1
	CommLocations GroupType = 4
	CommGroup     GroupType = 5
	CommSelf      GroupType = 6
)

// A CounterSource says where a counter comes from.
type CounterSource uint8

// The sources of counters.
const (
	OtherCounter CounterSource = iota
	PAPICounter
	RusageCounter
	UserCounter
)

// A CounterMode says what a value means, and for what time. Zero is a running total since the start.
type CounterMode uint8

// A mode is at most one of the first two, and at most one of the rest.
const (
	Absolute  CounterMode = 1
	Relative  CounterMode = 2
	AtPoint   CounterMode = 16
	SinceLast CounterMode = 32
	UntilNext CounterMode = 48
)

// Accumulated reports whether the values are sums over time.
func (m CounterMode) Accumulated() bool { return m&15 == 0 }

// Timing is the time that a value covers: zero, AtPoint, SinceLast or UntilNext.
func (m CounterMode) Timing() CounterMode { return m &^ 15 }

// Scale is the factor from a counter's values to its unit.
func (c Counter) Scale() float64 {
	if c.Binary {
		return math.Ldexp(1, c.Exponent)
	}
	return math.Pow10(c.Exponent)
}

// An Occurrence says when a metric is recorded.
type Occurrence uint8

// The occurrences.
const (
	AtEveryVisit Occurrence = iota
	AtSomeVisits
	Asynchronous
)

// A Type is the type of a Value. Those from TypeString on are references.
type Type uint8

// The types that cubist tells apart.
const (
	TypeUint8 Type = iota + 1
	TypeUint16
	TypeUint32
	TypeUint64
	TypeInt8
	TypeInt16
	TypeInt32
	TypeInt64
	TypeFloat
	TypeDouble
	TypeString
	typeAttribute
	typeLocation
)

// A Value is a number, or with TypeString a StringID. Other references keep the number that the file has.
type Value struct {
	Type Type
	Bits uint64
}

// Float converts a number.
func (v Value) Float() float64 {
	switch v.Type {
	case TypeInt8:
		return float64(int8(v.Bits))
	case TypeInt16:
		return float64(int16(v.Bits))
	case TypeInt32:
		return float64(int32(v.Bits))
	case TypeInt64:
		return float64(int64(v.Bits))
	case TypeFloat:
		return float64(math.Float32frombits(uint32(v.Bits)))
	case TypeDouble:
		return math.Float64frombits(v.Bits)
	default:
		return float64(v.Bits)
	}
}
