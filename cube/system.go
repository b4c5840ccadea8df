package cube

import (
	"slices"
	"strconv"

	"cubist/arrow"
)

// A SystemNode is a piece of hardware, or a group of locations such as a process.
type SystemNode struct {
	Name        string
	Class       string // "machine", "node" and the like; for a group "process", "accelerator" or "metrics"
	Description string
	Attrs       Attrs
	Group       bool  // only groups hold locations, and they have no other children
	Rank        int32 // of a group; for an MPI process its rank
}

// GroupName returns the name of a group, or else one made from its rank.
func (n *SystemNode) GroupName() string {
	if n.Name != "" {
		return n.Name
	}
	return "Process " + strconv.Itoa(int(n.Rank))
}

// A LocationLabel is the text of a location. A large run has few different ones.
type LocationLabel struct{ Name, Type string }

// A Location is a thread or a device stream. Its ID is its column in every table.
type Location struct {
	Group ID    // a node of the system tree
	Label ID    // in System.Labels
	Rank  int32 // inside its group
}

// System is the system tree. Locations hang below its groups, but are not nodes of Tree.
type System struct {
	Tree
	Nodes         []SystemNode
	Locations     []Location
	Labels        []LocationLabel
	LocationAttrs map[ID]Attrs

	// Order lists the locations as the tree shows them. Those below node n start at First[n] and end at First[End[n]].
	Order []ID
	First []int32

	inOrder bool // Order is 0, 1, 2, …, as it usually is
}

// Link completes a system from the parent of each of its Nodes, in depth-first order. It sorts locations into Order by
// their group and ID, unless Order is already set.
func (s *System) Link(parent []ID) {
	s.Tree = NewTree(parent)
	s.First = make([]int32, len(parent)+1)
	for _, location := range s.Locations {
		s.First[location.Group+1]++
	}
	for n := range parent {
		s.First[n+1] += s.First[n]
	}
	if s.Order == nil {
		s.Order = make([]ID, len(s.Locations))
		filled := make([]int32, len(parent))
		for id, location := range s.Locations {
			s.Order[s.First[location.Group]+filled[location.Group]] = ID(id)
			filled[location.Group]++
		}
	}
	s.inOrder = slices.IsSorted(s.Order)
}

// Everywhere selects all locations.
func (s *System) Everywhere() arrow.Set { return arrow.Span(0, ID(len(s.Locations))) }

// Below returns the locations below a node, in the tree's order.
func (s *System) Below(node ID) []ID { return s.Order[s.First[node]:s.First[s.End[node]]] }

// Groups returns the number of groups, and the most locations that one of them has.
func (s *System) Groups() (count, largest int) {
	for n := range s.Nodes {
		if s.Nodes[n].Group {
			count, largest = count+1, max(largest, len(s.Below(ID(n))))
		}
	}
	return count, largest
}

// LocationName names a location so that it can be told from all others.
func (s *System) LocationName(id ID) string {
	location := s.Locations[id]
	name := s.Nodes[location.Group].GroupName()
	if len(s.Below(location.Group)) == 1 {
		return name
	}
	return name + ", " + s.Labels[location.Label].Name
}

// PerNode combines a vector over locations into one over the nodes of the tree.
func (s *System) PerNode(byLocation arrow.Vector) arrow.Vector {
	return byLocation.Map(len(s.Nodes), func(op arrow.Op, dst, src []float64) {
		const nodesPerJob = 4096
		arrow.Each(len(dst), nodesPerJob, func(from, to int) {
			var own []float64
			for n := from; n < to; n++ {
				if first, end := s.First[n], s.First[n+1]; s.inOrder {
					dst[n] = op.Fold(src[first:end])
				} else {
					own = own[:0]
					for _, id := range s.Order[first:end] {
						own = append(own, src[id])
					}
					dst[n] = op.Fold(own)
				}
			}
		})
		op.Gather(dst, dst, s.Parent)
	})
}

// A Dimension is one axis of a topology.
type Dimension struct {
	Name     string
	Size     int32
	Periodic bool
}

// A Topology places locations on a Cartesian grid. It may leave a location out, or place it several times.
type Topology struct {
	Name       string
	Dimensions []Dimension
	Locations  []ID
	// Coordinates holds len(Dimensions) numbers for each entry of Locations.
	Coordinates []int32
}
