package cube

import (
	"iter"

	"cubist/arrow"
)

// A Grouping regroups the slots of the call tree into items, such as the regions of a flat profile.
type Grouping struct {
	Items int
	Links []arrow.Link
}

// Of returns the value of each item.
func (g *Grouping) Of(byCall *Series) *Series { return byCall.Scatter(g.Items, g.Links) }

// Terms selects the calls that make up some items.
func (g *Grouping) Terms(items arrow.Set) (terms []arrow.Term) {
	for _, link := range g.Links {
		if items.Has(link.To) {
			terms = append(terms, arrow.Term{Index: link.From, Weight: float64(link.Weight)})
		}
	}
	return terms
}

func (g *Grouping) link(slot int32, item ID, weight float32) {
	g.Links = append(g.Links, arrow.Link{From: slot, To: item, Weight: weight})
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

// profiled yields the calls that a profile by region is made of, and whether each is pruned. Where a task tree is in
// scope, it stands in for the leaves that mark where its tasks ran.
func (e *Experiment) profiled(scope Scope) iter.Seq2[ID, bool] {
	c := &e.Calls
	detailed := map[ID]bool{}
	if scope.Roots == nil {
		for call := c.Tasks; call < c.Len(); call++ {
			if c.Depth[call] == 1 {
				detailed[c.Region[call]] = true
			}
		}
	}
	return func(yield func(ID, bool) bool) {
		for call, pruned := range c.walk(scope) {
			standsIn := call < c.Tasks && len(detailed) > 0 && !pruned && c.IsLeaf(call) && detailed[c.Region[call]]
			taskRoot := call >= c.Tasks && c.Parent[call] == None
			if !standsIn && !taskRoot && !yield(call, pruned) {
				return
			}
		}
	}
}

// caller returns the call that made another, or None for one that starts a tree of the scope or a task.
func (c *Calls) caller(call ID, isRoot arrow.Set) ID {
	if isRoot.Has(call) || call >= c.Tasks && c.Depth[call] == 1 {
		return None
	}
	return c.Parent[call]
}

// Flat returns the flat profile of a scope.
func (e *Experiment) Flat(scope Scope) *Flat {
	c, regions := &e.Calls, len(e.Regions)
	flat := &Flat{Called: make([]bool, regions), CallsOthers: make([]bool, regions)}
	flat.Items, flat.Links = regions*int(flatParts), make([]arrow.Link, 0, 3*c.Len())
	isRoot := arrow.SetOf(c.Roots(scope)...)
	insideUntil := make([]ID, regions)      // where the outermost running call of a region ends
	subroutinesUntil := make([]ID, regions) // where the call ends that was last counted as its subroutine
	// own counts a slot as a region's own work. If that was counted among its subroutines, it is taken out of those.
	own := func(call, region ID, slot int32) {
		flat.link(slot, FlatItem(region, FlatExclusive), 1)
		if call < subroutinesUntil[region] {
			flat.link(slot, FlatItem(region, FlatSubroutines), -1)
		}
	}
	for call, pruned := range e.profiled(scope) {
		region, caller := c.Region[call], c.caller(call, isRoot)
		if pruned {
			own(call, c.Region[c.Parent[call]], c.Slot(call, true))
			continue
		}
		flat.Called[region] = true
		own(call, region, c.Slot(call, false))
		if call >= insideUntil[region] {
			insideUntil[region] = c.End[call]
			flat.link(c.Slot(call, true), FlatItem(region, FlatInclusive), 1)
		}
		if caller == None {
			continue
		}
		if from := c.Region[caller]; from != region && call >= subroutinesUntil[from] {
			flat.CallsOthers[from], subroutinesUntil[from] = true, c.End[call]
			flat.link(c.Slot(call, true), FlatItem(from, FlatSubroutines), 1)
		}
	}
	for leaf, region := range c.reentries(scope) {
		flat.link(c.Slot(leaf, true), FlatItem(region, FlatInclusive), -1)
		flat.link(c.Slot(leaf, true), FlatItem(region, FlatSubroutines), -1)
	}
	return flat
}

// reentries yields each place where a task ran inside a region that the task itself calls, with that region. The task
// tree already counts this recursion.
func (c *Calls) reentries(scope Scope) iter.Seq2[ID, ID] {
	return func(yield func(leaf, region ID) bool) {
		if scope.Roots != nil || c.Tasks == c.Len() {
			return
		}
		called := map[ID]map[ID]bool{} // by task region
		for task := c.Tasks; task < c.Len(); task++ {
			if c.Depth[task] == 1 {
				called[c.Region[task]] = map[ID]bool{}
				for call := task + 1; call < c.End[task]; call++ {
					called[c.Region[task]][c.Region[call]] = true
				}
			}
		}
		for leaf, pruned := range c.walk(scope) {
			inTask := called[c.Region[leaf]]
			if len(inTask) == 0 || pruned || !c.IsLeaf(leaf) || c.caller(leaf, nil) == None {
				continue
			}
			seen := map[ID]bool{}
			for call := c.caller(leaf, nil); call != None; call = c.caller(call, nil) {
				if region := c.Region[call]; inTask[region] && !seen[region] {
					if seen[region] = true; !yield(leaf, region) {
						return
					}
				}
			}
		}
	}
}

// Neighbours is a region among its callers and callees. Its items are the region's inclusive value by caller, then
// its inclusive and its exclusive value, then the inclusive value of each callee when called from it.
type Neighbours struct {
	Grouping
	Callers, Callees []ID // regions
}

// Self returns the item that holds the region's inclusive value. The next one holds its exclusive value.
func (n *Neighbours) Self() ID { return ID(len(n.Callers)) }

// Neighbours returns who calls a region in a scope, and whom it calls. Recursion counts once.
func (e *Experiment) Neighbours(scope Scope, region ID) *Neighbours {
	c := &e.Calls
	var callers, self, callees Grouping
	n := &Neighbours{}
	callerItem, calleeItem := map[ID]ID{}, map[ID]ID{}
	item := func(items map[ID]ID, list *[]ID, region ID) ID {
		if _, ok := items[region]; !ok {
			items[region], *list = ID(len(*list)), append(*list, region)
		}
		return items[region]
	}
	isRoot := arrow.SetOf(c.Roots(scope)...)
	countedUntil := make([]ID, len(e.Regions))
	for call, pruned := range e.profiled(scope) {
		callee, caller := c.Region[call], c.caller(call, isRoot)
		fromRegion := caller != None && c.Region[caller] == region
		switch {
		case pruned:
			if fromRegion {
				self.link(c.Slot(call, true), 1, 1)
			}
		case callee == region:
			self.link(c.Slot(call, false), 1, 1)
			if call >= countedUntil[region] {
				countedUntil[region] = c.End[call]
				self.link(c.Slot(call, true), 0, 1)
				if caller != None {
					callers.link(c.Slot(call, true), item(callerItem, &n.Callers, c.Region[caller]), 1)
				}
			}
		case fromRegion && call >= countedUntil[callee]:
			countedUntil[callee] = c.End[call]
			callees.link(c.Slot(call, true), item(calleeItem, &n.Callees, callee), 1)
		}
	}
	for leaf, reentered := range c.reentries(scope) {
		if reentered == region {
			self.link(c.Slot(leaf, true), 0, -1)
		}
	}
	callers.Items, self.Items, callees.Items = len(n.Callers), 2, len(n.Callees)
	for _, section := range []Grouping{callers, self, callees} {
		for _, link := range section.Links {
			n.link(link.From, link.To+ID(n.Items), link.Weight)
		}
		n.Items += section.Items
	}
	return n
}
