//go:build linux && amd64 && cgo

package collect

// #include "notes.h"
import "C"

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"cubist/cube"
	"cubist/cube/pieces"
)

// readRecords brings the process's topologies and traffic up to date.
func (p *process) readRecords() {
	p.Places, p.Traffic = nil, nil // the piece has the earlier ones
	for _, n := range p.allNotes {
		switch n.kind {
		case C.NOTE_TOPOLOGY:
			p.Places = append(p.Places, p.placeIn(p.record[C.struct_grid_place](n.value)))
		case C.NOTE_TRAFFIC:
			p.Traffic = p.flows(n.value)
		}
	}
	// MPI_Abort and fatal errors end a process through exit, which looks like a normal end to the probe.
	if p.State == pieces.Finished && p.isInMPI() {
		p.State = pieces.Killed
		p.readThreads()
	}
}

func (p *process) isInMPI() bool {
	for thread := range p.locationOf {
		current := p.indexOf(&p.threads[thread].current)
		if current >= 0 && p.text(p.record[probeRegion](p.nodes[current].region).paradigm) == "mpi" {
			return true
		}
	}
	return false
}

// placeIn names MPI's topologies as Score-P does. Grids of one shape over different ranks get different names.
func (p *process) placeIn(grid C.struct_grid_place) pieces.Place {
	var found pieces.Place
	var shape []string
	for i := range min(int(grid.dimensions), len(grid.sizes)) {
		found.Dimensions = append(found.Dimensions, cube.Dimension{
			Name: cmp.Or(p.text(grid.names[i]), "dimension "+strconv.Itoa(i)),
			Size: int32(grid.sizes[i]), Periodic: grid.periodic[i] != 0,
		})
		found.Coordinates = append(found.Coordinates, int32(grid.coordinates[i]))
		shape = append(shape, strconv.Itoa(int(grid.sizes[i])))
	}
	if grid.thread != 0 {
		found.Topology, found.Threads = p.text(grid.name), []int{p.locationOf[int32(grid.thread)-1]}
		return found
	}
	found.Topology = "MPI_Cartesian_" + strings.Join(shape, "x")
	if grid.origin >= 0 {
		found.Topology += fmt.Sprintf(" from rank %d", grid.origin)
	}
	return found
}

func (p *process) flows(first place) (flows []cube.Flow) {
	for to := range min(p.Ranks, len(p.bytesAt(first))/C.sizeof_struct_flow) {
		if f := p.record[C.struct_flow](first + place(to*C.sizeof_struct_flow)); f.messages != 0 {
			flows = append(flows, cube.Flow{
				From: int32(p.Rank), To: int32(to), Messages: int64(f.messages), Bytes: int64(f.bytes),
			})
		}
	}
	return flows
}
