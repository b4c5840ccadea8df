package cube

import (
	"iter"

	"cubist/arrow"
)

// A Region is a function or a block of code. Names are not unique.
type Region struct {
	Name, MangledName string
	Paradigm, Role    string
	File              string // or a pseudo module such as "MPI"
	Begin, End        int    // lines, -1 when unknown
	URL, Description  string
	Attrs             Attrs
}

// A Parameter tells apart calls of one region from one place.
type Parameter struct {
	Key, Value string
	Numeric    bool
}

// A CallSite holds what only some call paths know about themselves.
type CallSite struct {
	File       string
	Line       int // -1 when unknown
	Parameters []Parameter
	Attrs      Attrs
}

// Calls is the call tree.
type Calls struct {
	Tree
	Region []ID
	Sites  map[ID]*CallSite

	// Tasks is the first node of the task trees, which come last, or Len() when there are none. They repeat, with
	// their inner structure, time that the program's trees hold as leaves, so they count toward no total.
	Tasks ID

	// Number is the id that the source gave each call path, which expressions refer to. Nil means its own ID.
	Number []int32
	// Position is each call path's depth-first position before task trees were detached. Nil means its own ID.
	Position []int32
}

// NewCalls returns a call tree without task trees from the parent and region of each call path, in depth-first order.
func NewCalls(parent, region []ID) Calls {
	return Calls{Tree: NewTree(parent), Region: region, Sites: map[ID]*CallSite{}, Tasks: ID(len(parent))}
}

// PositionOf returns the number by which dumps and exports name a call path. That of [None] is None.
func (c *Calls) PositionOf(call ID) int32 {
	if call == None || c.Position == nil {
		return call
	}
	return c.Position[call]
}

// A Slot names one of the two values of a call path in a vector over the call tree. The exclusive values come first.
func (c *Calls) Slot(call ID, inclusive bool) int32 {
	if inclusive {
		return c.Len() + call
	}
	return call
}

// Slots returns the length of a vector over the call tree.
func (c *Calls) Slots() int { return 2 * len(c.Parent) }

// CallOf is the inverse of Slot.
func (c *Calls) CallOf(slot int32) (call ID, inclusive bool) {
	if slot >= c.Len() {
		return slot - c.Len(), true
	}
	return slot, false
}

// Term selects one value of a call path. A selection of call paths is a list of terms over slots.
func (c *Calls) Term(call ID, inclusive bool) arrow.Term {
	return arrow.Term{Index: c.Slot(call, inclusive), Weight: 1}
}

// Everything selects the whole program.
func (c *Calls) Everything() []arrow.Term { return c.Whole(Scope{}) }

// A Scope narrows the call tree. Its zero value is the whole tree.
type Scope struct {
	Roots  []ID      // the only subtrees to keep; ascending, and none inside another
	Pruned arrow.Set // calls that count as their parent's own work
}

// Roots returns the roots in a scope, task trees included.
func (c *Calls) Roots(scope Scope) []ID {
	if scope.Roots != nil {
		return scope.Roots
	}
	var roots []ID
	for root := range c.Children(None) {
		roots = append(roots, root)
	}
	return roots
}

// Whole selects everything in a scope, with no task counted twice.
func (c *Calls) Whole(scope Scope) []arrow.Term {
	roots := c.Roots(scope)
	terms := make([]arrow.Term, 0, len(roots))
	for _, root := range roots {
		if root < c.Tasks || scope.Roots != nil {
			terms = append(terms, c.Term(root, true))
		}
	}
	return terms
}

// isTask reports whether a call path starts a task in a task tree.
func (c *Calls) isTask(call ID) bool { return call >= c.Tasks && c.Depth[call] == 1 }

// walk yields the call paths of a scope in order, and whether each is pruned. It does not go below a pruned one.
func (c *Calls) walk(scope Scope) iter.Seq2[ID, bool] {
	return func(yield func(ID, bool) bool) {
		for _, root := range c.Roots(scope) {
			for call := root; call < c.End[root]; {
				pruned := call != root && scope.Pruned.Has(call)
				if !yield(call, pruned) {
					return
				}
				if pruned {
					call = c.End[call]
				} else {
					call++
				}
			}
		}
	}
}

// Outermost returns the calls of matching regions that lie inside no other such call. A task that ran inside one of
// them is counted there, and is not searched again.
func (c *Calls) Outermost(matches func(region ID) bool) (calls []ID) {
	inside := map[ID]bool{}
	for call := ID(0); call < c.Len(); {
		switch {
		case c.isTask(call) && inside[c.Region[call]]:
			call = c.End[call]
		case matches(c.Region[call]):
			for below := call; below < min(c.End[call], c.Tasks) && c.Tasks < c.Len(); below++ {
				inside[c.Region[below]] = true
			}
			calls, call = append(calls, call), c.End[call]
		default:
			call++
		}
	}
	return calls
}
