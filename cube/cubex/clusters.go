package cubex

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"cubist/arrow"
	"cubist/cube"
)

// Score-P can store the iterations of a marked loop as a few clusters, each the sum of iterations that were alike.
// Expanding gives every iteration its own subtree again, with an equal share of the cluster that holds it.

// maxExpandedCalls bounds the call tree that a few bytes of mapping can ask for.
const maxExpandedCalls = 4 << 20

type clustering struct {
	stored  cube.Calls
	loop    cube.ID
	cluster [][]cube.ID // by iteration and rank
	ordinal [][]int32   // by iteration and rank: how many earlier iterations the rank has in the same cluster
	members map[rankCluster]int32
	ranks   []int32 // by location

	parent, region []cube.ID
	origins        []origin // by new call path
}

type rankCluster struct {
	rank    int32
	cluster cube.ID
}

// An origin lists the stored call paths that a new one stands for: one from each cluster that has it, or outside the
// loop, where iteration is -1, just itself.
type origin struct {
	iteration int32
	calls     []cube.ID
}

func expandClusters(e *cube.Experiment) error {
	if e.Attrs.Get("CLUSTERING") != "ON" {
		return nil
	}
	c := &clustering{stored: e.Calls, members: map[rankCluster]int32{}}
	if complete, err := c.readMapping(e); !complete || err != nil {
		return err
	}
	if err := c.buildTree(e); err != nil {
		return err
	}
	for _, stored := range storedValues(e) {
		c.expandValues(stored)
	}
	e.Calls = cube.NewCalls(c.parent, c.region)
	e.Calls.Number = ascending(len(c.origins))
	for call, from := range c.origins {
		if site := c.stored.Sites[from.calls[0]]; site != nil && c.stored.Parent[from.calls[0]] != c.loop {
			e.Calls.Sites[cube.ID(call)] = site
		}
	}
	e.Attrs = slices.DeleteFunc(e.Attrs, func(a cube.Attr) bool { return strings.HasPrefix(a.Key, "CLUSTER") })
	return nil
}

// readMapping reports false if part of the mapping is missing. The stored tree is then shown, whose totals are exact.
func (c *clustering) readMapping(e *cube.Experiment) (complete bool, err error) {
	attrs, byNumber := map[string]string{}, map[string]cube.ID{}
	for _, attr := range e.Attrs {
		attrs[attr.Key] = attr.Value
	}
	for call, number := range c.stored.Number {
		byNumber[strconv.Itoa(int(number))] = cube.ID(call)
	}
	iterations, _ := strconv.Atoi(attrs["CLUSTER ITERATION COUNT"])
	if c.loop, complete = byNumber[attrs["CLUSTER ROOT CNODE ID"]]; !complete || iterations < 1 {
		return false, nil
	}
	for _, location := range e.System.Locations {
		c.ranks = append(c.ranks, e.System.Nodes[location.Group].Rank)
	}
	lowest, highest := slices.Min(c.ranks), slices.Max(c.ranks)
	for i := range iterations {
		mapping, ok := attrs["CLUSTER MAPPING "+strconv.Itoa(i)]
		if !ok {
			return false, nil
		}
		var clusters, ordinals []int32
		for number := range strings.SplitSeq(mapping, ",") {
			cluster, ok := byNumber[strings.TrimSpace(number)]
			if !ok || c.stored.Parent[cluster] != c.loop {
				return false, fmt.Errorf("iteration %d is mapped to call path %.20q, which is no cluster", i, number)
			}
			key := rankCluster{int32(len(clusters)), cluster}
			clusters, ordinals = append(clusters, cluster), append(ordinals, c.members[key])
			c.members[key]++
		}
		if lowest < 0 || int(highest) >= len(clusters) {
			return false, nil
		}
		c.cluster, c.ordinal = append(c.cluster, clusters), append(c.ordinal, ordinals)
	}
	return true, nil
}

func (c *clustering) add(parent, region cube.ID, from origin) cube.ID {
	c.parent, c.region, c.origins = append(c.parent, parent), append(c.region, region), append(c.origins, from)
	return cube.ID(len(c.parent) - 1)
}

func (c *clustering) buildTree(e *cube.Experiment) error {
	moved := make([]cube.ID, c.stored.Len())
	for call := cube.ID(0); call < c.stored.Len(); call++ {
		parent := c.stored.Parent[call]
		if parent != cube.None {
			parent = moved[parent]
		}
		if moved[call] = c.add(parent, c.stored.Region[call], origin{-1, []cube.ID{call}}); call != c.loop {
			continue
		}
		budget := maxExpandedCalls
		for i, clusters := range c.cluster {
			distinct := slices.Compact(slices.Sorted(slices.Values(clusters)))
			for _, cluster := range distinct {
				budget -= int(c.stored.End[cluster] - cluster)
			}
			if budget < 0 {
				return fmt.Errorf("they expand to more than %d call paths", maxExpandedCalls)
			}
			region := e.Regions[c.stored.Region[distinct[0]]]
			region.Name = "iteration=" + strconv.Itoa(i)
			region.MangledName = region.Name
			e.Regions = append(e.Regions, region)
			c.unite(moved[call], cube.ID(len(e.Regions)-1), origin{int32(i), distinct})
		}
		call = c.stored.End[call] - 1
	}
	return nil
}

// unite adds the union of some stored subtrees, in which calls of one region from one place are one call path.
func (c *clustering) unite(parent, region cube.ID, top origin) {
	type pending struct {
		parent, region cube.ID
		from           origin
	}
	type identity struct {
		region cube.ID
		site   string
	}
	for stack := []pending{{parent, region, top}}; len(stack) > 0; {
		next := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		id := c.add(next.parent, next.region, next.from)
		var children []pending
		known := map[identity]int{}
		for _, call := range next.from.calls {
			for child := range c.stored.Children(call) {
				key := identity{region: c.stored.Region[child]}
				if site := c.stored.Sites[child]; site != nil {
					key.site = fmt.Sprint(site.File, site.Line, site.Parameters)
				}
				if _, ok := known[key]; !ok {
					known[key] = len(children)
					children = append(children, pending{id, key.region, origin{iteration: top.iteration}})
				}
				from := &children[known[key]].from
				from.calls = append(from.calls, child)
			}
		}
		slices.Reverse(children)
		stack = append(stack, children...)
	}
}

// expandValues replaces a metric's tables with ones that have a row for every new call path.
func (c *clustering) expandValues(s *cube.Stored) {
	if len(s.RowCall) == 0 {
		return
	}
	rowOf := s.RowOf()
	s.RowCall = ascending(len(c.origins))
	for field, source := range s.Fields {
		shape, op := source.Shape, s.Kind.Fields[field]
		shape.Rows = len(c.origins)
		spares := sync.Pool{New: func() any { return new(arrow.NewCells(shape.Columns)) }}
		s.Fields[field] = source.Derive(shape, func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
			spare := spares.Get().(*arrow.Cells)
			defer spares.Put(spare)
			op.Fill(scratch.Floats())
			for _, call := range c.origins[row].calls {
				if rowOf[call] == cube.None {
					continue
				}
				cells, err := source.Read(int(rowOf[call]), from, spare.Slice(0, scratch.Len()))
				if err != nil {
					return nil, err
				}
				c.share(scratch, cells, shape.Integer, op, c.origins[row].iteration, call, from)
			}
			return scratch, nil
		})
	}
}

// share adds an iteration's part of a stored row to dst, for the ranks whose cluster holds that row.
func (c *clustering) share(dst, src arrow.Cells, integer bool, op arrow.Op, iteration int32, call cube.ID, from int) {
	if iteration < 0 {
		copy(dst, src)
		return
	}
	for i, rank := range c.ranks[from:][:dst.Len()] {
		cluster := c.cluster[iteration][rank]
		if !c.stored.Contains(cluster, call) {
			continue
		}
		members, ordinal := int64(c.members[rankCluster{rank, cluster}]), int64(c.ordinal[iteration][rank])
		switch {
		case integer:
			dst.Ints()[i] += wholeShare(src.Ints()[i], members, ordinal)
		case op == arrow.Count:
			dst.Floats()[i] += float64(wholeShare(int64(src.Floats()[i]), members, ordinal))
		case op == arrow.Sum:
			dst.Floats()[i] += src.Floats()[i] / float64(members)
		default:
			dst.Floats()[i] = op.Combine(dst.Floats()[i], src.Floats()[i], 1)
		}
	}
}

// wholeShare divides without losing the remainder, which goes to the earliest iterations, so that totals stay exact.
func wholeShare(total, members, ordinal int64) int64 {
	switch share, remainder := total/members, total%members; {
	case ordinal < remainder:
		return share + 1
	case ordinal < -remainder:
		return share - 1
	default:
		return share
	}
}
