package cube

import "cubist/arrow"

// profiled is the part of the call tree that a profile by region is made of. Each moment of the run is in it once: a
// task counts either with its inner structure, in its task tree, or at the leaves that mark where it ran.
type profiled struct {
	*Calls
	scope  Scope
	isRoot arrow.Set
	whole  bool        // the scope has all trees
	inTree map[ID]bool // the task regions that count in their task trees
}

func (c *Calls) profiled(scope Scope) *profiled {
	p := &profiled{Calls: c, scope: scope, isRoot: arrow.SetOf(c.Roots(scope)...), whole: scope.Roots == nil}
	if !p.whole || c.Tasks == c.Len() {
		return p
	}
	p.inTree = map[ID]bool{}
	for call := c.Tasks; call < c.Len(); call++ {
		if c.isTask(call) {
			p.inTree[c.Region[call]] = true
		}
	}
	// A task tree sums all runs of a task, so it cannot leave out those that a pruned call already holds.
	for top, pruned := range c.walk(scope) {
		for call := top; pruned && call < c.End[top]; call++ {
			if p.marksTask(call) || c.isTask(call) {
				delete(p.inTree, c.Region[call])
			}
		}
	}
	return p
}

// marksTask reports whether a call is a leaf whose task counts in its task tree. It is still a callee of its caller.
func (p *profiled) marksTask(call ID) bool {
	return len(p.inTree) > 0 && call < p.Tasks && p.IsLeaf(call) && p.inTree[p.Region[call]]
}

// calls yields the call paths in order, and whether each is pruned.
func (p *profiled) calls(yield func(call ID, pruned bool) bool) {
	skipUntil := ID(0)
	for call, pruned := range p.walk(p.scope) {
		if p.whole && p.isTask(call) && !p.inTree[p.Region[call]] {
			skipUntil = p.End[call]
		}
		taskRoot := p.whole && call >= p.Tasks && p.Parent[call] == None
		if call >= skipUntil && !taskRoot && !yield(call, pruned) {
			return
		}
	}
}

// caller returns the call that made another, or None for one that starts a tree of the scope or a task.
func (p *profiled) caller(call ID) ID {
	if p.isRoot.Has(call) || p.whole && p.isTask(call) {
		return None
	}
	return p.Parent[call]
}

// reentries yields each leaf where a task ran inside a region that the task itself calls, with the outermost call of
// that region. The task tree already counts this recursion.
func (p *profiled) reentries(yield func(leaf, outer ID) bool) {
	if len(p.inTree) == 0 {
		return
	}
	calledByTask := map[[2]ID]bool{}
	for task := p.Tasks; task < p.Len(); task++ {
		for call := task + 1; p.isTask(task) && call < p.End[task]; call++ {
			calledByTask[[2]ID{p.Region[task], p.Region[call]}] = true
		}
	}
	var outermost []ID // of each region among the running calls
	running := map[ID]bool{}
	for call := range p.Tasks {
		for last := len(outermost) - 1; last >= 0 && !p.Contains(outermost[last], call); last-- {
			running[p.Region[outermost[last]]], outermost = false, outermost[:last]
		}
		if p.marksTask(call) {
			for _, outer := range outermost {
				if calledByTask[[2]ID{p.Region[call], p.Region[outer]}] && !yield(call, outer) {
					return
				}
			}
		} else if !running[p.Region[call]] {
			running[p.Region[call]], outermost = true, append(outermost, call)
		}
	}
}
