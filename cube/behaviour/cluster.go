package behaviour

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"cubist/arrow"
)

// MostGroups is how many groups there can be. Past that, the closest stay together.
const MostGroups = 8

const (
	mostLeaves = 64
	// Two sets of members differ by the share of their value that lies in other functions. They are told apart if that
	// is large, or if it is notable and they lie a clear multiple farther from each other than their own parts do.
	large, notable = 0.10, 0.02
	clearMultiple  = 2.5
)

// A cluster is some rows of a table, as a node of a binary tree.
type cluster struct {
	count    float64
	mean     []float64
	variance float64 // the mean square of the rows' distances from their mean

	parts  []*cluster // two, or none in a leaf
	height float64    // the distance between the parts
	leaves []int
	apart  bool // its parts are different groups
}

// classify returns the group of each row, and by what share the two least alike parts of all rows differ.
//
//  1. Cover the rows with a few small leaves. From here on, the work does not depend on the number of rows.
//  2. Join the closest two until one tree is left.
//  3. Mark the joins of parts that differ, and undo the highest of those.
func classify(table *mat.Dense) (groupOf []uint8, groups int, spread float64) {
	groupOf, leaves := cover(table)
	root := join(leaves)
	typical := floats.Norm(root.mean, 1)
	root.mark(typical, large, root.count == 2)
	found := root.cut(MostGroups, func(c *cluster) bool { return c.apart })
	slices.SortStableFunc(found, func(a, b *cluster) int { return cmp.Compare(b.count, a.count) })
	var groupOfLeaf [mostLeaves]uint8
	for group, c := range found {
		for _, leaf := range c.leaves {
			groupOfLeaf[leaf] = uint8(group)
		}
	}
	for row, leaf := range groupOf {
		groupOf[row] = groupOfLeaf[leaf]
	}
	return groupOf, len(found), root.difference(typical)
}

// cover starts each new leaf at the row that is farthest from all earlier starts, as Gonzalez's k-centre method does.
// So a lone outlier gets a leaf, which sampling or k-means would not ensure.
func cover(table *mat.Dense) (leafOf []uint8, leaves []*cluster) {
	const rowsPerJob = 8192
	rows, columns := table.Dims()
	leafOf = make([]uint8, rows)
	reach := slices.Repeat([]float64{math.Inf(1)}, rows) // from each row to its leaf's start, squared
	var starts [][]float64
	for next := 0; len(starts) < mostLeaves && reach[next] > 0; {
		start, leaf := table.RawRowView(next), uint8(len(starts))
		// A row that is no more than halfway from its own start to the new one cannot be nearer to that.
		var halfway [mostLeaves]float64
		for i, earlier := range starts {
			halfway[i] = squaredDistance(start, earlier) / 4
		}
		starts = append(starts, start)
		farthest := arrow.Split(rows, rowsPerJob, func(from, to int) int {
			for row := from; row < to; row++ {
				if reach[row] > halfway[leafOf[row]] {
					if d := squaredDistance(start, table.RawRowView(row)); d < reach[row] {
						reach[row], leafOf[row] = d, leaf
					}
				}
			}
			return from + floats.MaxIdx(reach[from:to])
		})
		next = slices.MaxFunc(farthest, func(a, b int) int { return cmp.Compare(reach[a], reach[b]) })
	}
	for leaf := range starts {
		leaves = append(leaves, &cluster{mean: make([]float64, columns), leaves: []int{leaf}})
	}
	for row, leaf := range leafOf {
		c := leaves[leaf]
		c.count, c.variance = c.count+1, c.variance+reach[row]
		floats.Add(c.mean, table.RawRowView(row))
	}
	for leaf, c := range leaves {
		floats.Scale(1/c.count, c.mean)
		c.variance = max(0, c.variance/c.count-squaredDistance(c.mean, starts[leaf]))
	}
	return leafOf, leaves
}

// squaredDistance is several times quicker than [floats.Distance], which guards against overflow.
func squaredDistance(a, b []float64) (sum float64) {
	for i, v := range b[:len(a)] {
		sum += (a[i] - v) * (a[i] - v)
	}
	return sum
}

// distance is the root mean square over all pairs of rows. Unlike Ward's, it does not grow with the number of rows,
// so an outlier joins last however many the others are.
func distance(a, b *cluster) float64 {
	return math.Sqrt(squaredDistance(a.mean, b.mean) + a.variance + b.variance)
}

func join(clusters []*cluster) *cluster {
	for len(clusters) > 1 {
		first, second, least := 0, 1, math.Inf(1)
		for j, b := range clusters {
			for i, a := range clusters[:j] {
				if d := distance(a, b); d < least {
					first, second, least = i, j, d
				}
			}
		}
		a, b := clusters[first], clusters[second]
		both := &cluster{count: a.count + b.count, parts: []*cluster{a, b}, height: least}
		share := b.count / both.count
		both.leaves, both.mean = slices.Concat(a.leaves, b.leaves), slices.Clone(a.mean)
		floats.Scale(1-share, both.mean)
		floats.AddScaled(both.mean, share, b.mean)
		both.variance = (1-share)*a.variance + share*b.variance + share*(1-share)*squaredDistance(a.mean, b.mean)
		clusters[first] = both
		clusters = slices.Delete(clusters, second, second+1)
	}
	return clusters[0]
}

// difference returns what one part has more than the other, as a share of the larger one or of a typical row.
func (c *cluster) difference(typical float64) float64 {
	if c.parts == nil {
		return 0
	}
	a, b := c.parts[0].mean, c.parts[1].mean
	more := (floats.Distance(a, b, 1) + math.Abs(floats.Sum(a)-floats.Sum(b))) / 2
	return more / max(typical, floats.Norm(a, 1), floats.Norm(b, 1))
}

// width is the distance within a cluster that its distance to others is held against.
func (c *cluster) width() float64 { return max(c.height, math.Sqrt(2*c.variance)) }

// cut undoes the highest of the joins that may be undone, until there are enough parts or none is left.
func (c *cluster) cut(most int, may func(*cluster) bool) []*cluster {
	parts := []*cluster{c}
	for len(parts) < most {
		highest := -1
		for i, part := range parts {
			if part.parts != nil && may(part) && (highest < 0 || part.height > parts[highest].height) {
				highest = i
			}
		}
		if highest < 0 {
			break
		}
		parts = slices.Replace(parts, highest, highest+1, parts[highest].parts...)
	}
	return parts
}

// mark looks for a step in the heights of the joins, and not only at the top one, because many evenly spaced groups
// look like one blur from there. Single rows have no width, so they are no evidence unless there are only two.
// Without a step, parts must differ by enough. That rises as a blur is cut, so that a wide one gives only a few bands.
func (c *cluster) mark(typical, enough float64, pair bool) {
	for most := 2; most <= min(len(c.leaves), 2*MostGroups) && (float64(most) < c.count || pair); most++ {
		var undone []*cluster
		parts := c.cut(most, func(*cluster) bool { return true })
		c.eachAbove(parts, func(join *cluster) { undone = append(undone, join) })
		widest := slices.MaxFunc(parts, func(a, b *cluster) int { return cmp.Compare(a.width(), b.width()) }).width()
		unclear := func(join *cluster) bool {
			return join.height < clearMultiple*widest || join.difference(typical) < notable
		}
		if !slices.ContainsFunc(undone, unclear) {
			for _, join := range undone {
				join.apart = true
			}
			for _, part := range parts {
				part.mark(typical, enough, false)
			}
			return
		}
	}
	if c.apart = c.difference(typical) >= enough; c.apart {
		for _, part := range c.parts {
			part.mark(typical, max(enough, 0.6*c.difference(typical)), false)
		}
	}
}

func (c *cluster) eachAbove(parts []*cluster, visit func(*cluster)) {
	if !slices.Contains(parts, c) {
		visit(c)
		c.parts[0].eachAbove(parts, visit)
		c.parts[1].eachAbove(parts, visit)
	}
}
