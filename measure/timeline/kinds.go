package timeline

import "cubist/measure/otf2"

// A Kind is what a location does while a region is innermost.
type Kind uint8

// The kinds. A location is Idle outside all regions.
const (
	Computation Kind = iota
	PointToPoint
	Collective
	Threading
	Other
	Idle
)

// Kinds counts those other than Idle.
const Kinds = int(Idle)

func (k Kind) String() string {
	return [...]string{"Computation", "MPI", "MPI collective", "Thread sync", "I/O, runtime", "Idle"}[k]
}

// KindOf returns the kind of a region.
func (x *Index) KindOf(region otf2.RegionID) Kind { return x.kinds[region] }

func kindOf(r *otf2.Region) Kind {
	switch r.Role {
	case otf2.RoleFileIO, otf2.RoleFileIOMetadata, otf2.RoleAllocate, otf2.RoleDeallocate, otf2.RoleReallocate:
		return Other
	case otf2.RoleBarrier, otf2.RoleOneToAll, otf2.RoleAllToOne, otf2.RoleAllToAll, otf2.RoleOtherCollective:
		if r.Paradigm == otf2.MPI || r.Paradigm == otf2.SHMEM {
			return Collective
		}
	}
	switch r.Paradigm {
	case otf2.MPI, otf2.SHMEM:
		return PointToPoint
	case otf2.OpenMP, otf2.Pthread:
		return kindInThreads(r.Role)
	case otf2.CUDA, otf2.OpenCL, otf2.OpenACC, otf2.HIP:
		if r.Role == otf2.RoleWrapper || r.Role == otf2.RoleArtificial || r.Role == otf2.RoleDataTransfer {
			return Other
		}
	}
	return Computation
}

// kindInThreads tells the constructs that hold the program's own code from those that wait or manage.
func kindInThreads(role otf2.Role) Kind {
	switch role {
	case otf2.RoleFunction, otf2.RoleLoop, otf2.RoleCode, otf2.RoleParallel, otf2.RoleSections, otf2.RoleSection,
		otf2.RoleWorkshare, otf2.RoleSingle, otf2.RoleSingleBlock, otf2.RoleMaster, otf2.RoleCriticalBlock,
		otf2.RoleOrderedBlock, otf2.RoleTask, otf2.RoleTaskUntied:
		return Computation
	default:
		return Threading
	}
}
