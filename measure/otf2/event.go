package otf2

// An Event is one record of a location. The table of layouts says which fields each kind has; the others are zero.
// From the reader, Region and Metric are always defined, and other IDs are defined or None. Ranks are not checked.
type Event struct {
	Time   Time
	Region RegionID
	Kind   Kind

	// Implied marks an Enter or Leave that the reader derived from the calling context record that follows it.
	Implied bool

	Detail
}

// Detail holds what events other than Enter and Leave need.
type Detail struct {
	Op       Op
	Paradigm Paradigm
	Mode     uint8 // On (1) or off (2); the type of a lock, a synchronization or an atomic operation; an I/O mode.
	Comm     CommID
	Peer     int32 // A rank in Comm or Window: the other end, the root, or the thread that created a task.
	Tag      uint32
	Bytes    uint64 // Sent, for a collective or an atomic operation.
	Received uint64
	ID       uint64 // A request, a matching ID, a lock, a task's generation or a thread's sequence number.
	Order    uint32 // Which acquisition of a lock, from 1.
	Count    uint32 // Threads requested, or an unwind distance.
	Flags    uint32 // A synchronization level, or flags of I/O.
	Window   WindowID
	Group    GroupID
	Metric   MetricID
	Param    ParameterID
	Context  ContextID
	Text     StringID
	Handle   uint32 // Of I/O, or a sample's interrupt generator, as the file numbers it.
	Int      int64  // A parameter's value, an exit status or a file offset.
	Stop     Time   // The end of a BufferFlush.

	// Values are one for each of a Metric's counters, or a program's arguments. The reader reuses both slices.
	Values     []Value
	Attributes []Attribute
}

// An Attribute is a value that an event carries.
type Attribute struct {
	ID AttributeID
	Value
}

// Roots of a collective on an inter-communicator, beside ranks and None.
const (
	RootIsSelf    = -2
	RootInMyGroup = -3
)

// A Kind is the type of an event, with the value that it has in files. Unknown kinds are passed on without fields.
type Kind uint8

// The kinds. The reader turns the OpenMP fork, join and lock records of OTF2 1.1 into their successors.
const (
	BufferFlush Kind = iota + 10
	MeasurementOnOff
	Enter
	Leave
	MpiSend
	MpiIsend
	MpiIsendComplete
	MpiIrecvRequest
	MpiRecv
	MpiIrecv
	MpiRequestTest
	MpiRequestCancelled
	MpiCollectiveBegin
	MpiCollectiveEnd
	ompFork
	ompJoin
	ompAcquireLock
	ompReleaseLock
	OmpTaskCreate
	OmpTaskSwitch
	OmpTaskComplete
	MetricValues
	ParameterString
	ParameterInt
	ParameterUnsignedInt
	RmaWinCreate
	RmaWinDestroy
	RmaCollectiveBegin
	RmaCollectiveEnd
	RmaGroupSync
	RmaRequestLock
	RmaAcquireLock
	RmaTryLock
	RmaReleaseLock
	RmaSync
	RmaWaitChange
	RmaPut
	RmaGet
	RmaAtomic
	RmaOpCompleteBlocking
	RmaOpCompleteNonBlocking
	RmaOpTest
	RmaOpCompleteRemote
	ThreadFork
	ThreadJoin
	ThreadTeamBegin
	ThreadTeamEnd
	ThreadAcquireLock
	ThreadReleaseLock
	ThreadTaskCreate
	ThreadTaskSwitch
	ThreadTaskComplete
	ThreadCreate
	ThreadBegin
	ThreadWait
	ThreadEnd
	CallingContextEnter
	CallingContextLeave
	CallingContextSample
	IoCreateHandle
	IoDestroyHandle
	IoDuplicateHandle
	IoSeek
	IoChangeStatusFlags
	IoDeleteFile
	IoOperationBegin
	IoOperationTest
	IoOperationIssued
	IoOperationComplete
	IoOperationCancelled
	IoAcquireLock
	IoReleaseLock
	IoTryLock
	ProgramBegin
	ProgramEnd
	NonBlockingCollectiveRequest
	NonBlockingCollectiveComplete
	CommCreate
	CommDestroy
)
