package cube

import "cubist/arrow"

// A Grouping regroups the slots of the call tree into items, such as the regions of a flat profile.
type Grouping struct {
	Items int
	Links []arrow.Link

	first []int32 // where the links of each item start, if they are in that order
}

// Of returns the value of each item.
func (g *Grouping) Of(byCall *Series) *Series { return byCall.Scatter(g.Items, g.Links) }

// Terms selects the calls that make up some items.
func (g *Grouping) Terms(items arrow.Set) (terms []arrow.Term) {
	if g.first != nil {
		for _, r := range items.Within(0, ID(g.Items)) {
			for _, link := range g.Links[g.first[r.From]:g.first[r.To]] {
				terms = append(terms, arrow.Term{Index: link.From, Weight: float64(link.Weight)})
			}
		}
		return terms
	}
	wanted := make([]bool, g.Items)
	for item := range items.Within(0, ID(g.Items)).All() {
		wanted[item] = true
	}
	for _, link := range g.Links {
		if wanted[link.To] {
			terms = append(terms, arrow.Term{Index: link.From, Weight: float64(link.Weight)})
		}
	}
	return terms
}

func (g *Grouping) link(slot int32, item ID, weight float32) {
	g.Links = append(g.Links, arrow.Link{From: slot, To: item, Weight: weight})
}

// index sorts the links by item, so that [Grouping.Terms] reads only those that it returns.
func (g *Grouping) index() {
	next, sorted := make([]int32, g.Items+2), make([]arrow.Link, len(g.Links))
	for _, link := range g.Links {
		next[link.To+2]++
	}
	for item := range g.Items {
		next[item+2] += next[item+1]
	}
	for _, link := range g.Links {
		sorted[next[link.To+1]] = link
		next[link.To+1]++
	}
	g.Links, g.first = sorted, next
}

// A FlatPart is one of a region's three items in a flat profile.
type FlatPart = ID

// The parts. The last two add up to the first.
const (
	FlatInclusive FlatPart = iota
	FlatExclusive
	FlatSubroutines
	flatParts
)

// FlatItem returns the item of a flat profile that holds a part of a region.
func FlatItem(region ID, part FlatPart) ID { return region*flatParts + part }

// Flat is a profile by region. A call inside another call of the same region counts once.
type Flat struct {
	Grouping
	Called, CallsOthers []bool // by region
}

// Flat returns the flat profile of a scope.
func (e *Experiment) Flat(scope Scope) *Flat {
	c, regions := &e.Calls, len(e.Regions)
	flat := &Flat{Called: make([]bool, regions), CallsOthers: make([]bool, regions)}
	flat.Items, flat.Links = regions*int(flatParts), make([]arrow.Link, 0, 3*c.Len())
	profiled := c.profiled(scope)
	insideUntil := make([]ID, regions)      // where the outermost running call of a region ends
	subroutinesUntil := make([]ID, regions) // where the call ends that was last counted as its subroutine
	// own counts a slot as a region's own work. If that was counted among its subroutines, it is taken out of those.
	own := func(call, region ID, slot int32) {
		flat.link(slot, FlatItem(region, FlatExclusive), 1)
		if call < subroutinesUntil[region] {
			flat.link(slot, FlatItem(region, FlatSubroutines), -1)
		}
	}
	for call, pruned := range profiled.calls {
		region, caller := c.Region[call], profiled.caller(call)
		if pruned {
			own(call, c.Region[c.Parent[call]], c.Slot(call, true))
			continue
		}
		if flat.Called[region] = true; !profiled.marksTask(call) {
			own(call, region, c.Slot(call, false))
			if call >= insideUntil[region] {
				insideUntil[region] = c.End[call]
				flat.link(c.Slot(call, true), FlatItem(region, FlatInclusive), 1)
			}
		}
		if caller == None {
			continue
		}
		if from := c.Region[caller]; from != region && call >= subroutinesUntil[from] {
			flat.CallsOthers[from], subroutinesUntil[from] = true, c.End[call]
			flat.link(c.Slot(call, true), FlatItem(from, FlatSubroutines), 1)
		}
	}
	for leaf, outer := range profiled.reentries {
		region := c.Region[outer]
		flat.link(c.Slot(leaf, true), FlatItem(region, FlatInclusive), -1)
		flat.link(c.Slot(leaf, true), FlatItem(region, FlatSubroutines), -1)
	}
	flat.index()
	return flat
}
