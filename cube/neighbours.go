package cube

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
	calledFrom := func(caller, call ID, weight float32) {
		if caller != None {
			callers.link(c.Slot(call, true), item(callerItem, &n.Callers, c.Region[caller]), weight)
		}
	}
	profiled := c.profiled(scope)
	countedUntil := make([]ID, len(e.Regions))
	for call, pruned := range profiled.calls {
		callee, caller := c.Region[call], profiled.caller(call)
		fromRegion := caller != None && c.Region[caller] == region
		switch {
		case pruned:
			if fromRegion {
				self.link(c.Slot(call, true), 1, 1)
			}
		case callee == region && profiled.marksTask(call):
			calledFrom(caller, call, 1)
		case callee == region:
			self.link(c.Slot(call, false), 1, 1)
			if call >= countedUntil[region] {
				countedUntil[region] = c.End[call]
				self.link(c.Slot(call, true), 0, 1)
				calledFrom(caller, call, 1)
			}
		case fromRegion && call >= countedUntil[callee]:
			countedUntil[callee] = c.End[call]
			callees.link(c.Slot(call, true), item(calleeItem, &n.Callees, callee), 1)
		}
	}
	for leaf, outer := range profiled.reentries {
		if c.Region[outer] != region {
			continue
		}
		self.link(c.Slot(leaf, true), 0, -1)
		calledFrom(profiled.caller(outer), leaf, -1)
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
