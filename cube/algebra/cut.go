package algebra

import (
	"cmp"
	"fmt"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
	"cubist/cube/cubepl"
	"cubist/cube/remap"
)

// A Cut says which part of an experiment to keep. Its zero value keeps all.
type Cut struct {
	Roots []string  // regions whose outermost calls become the only roots
	Prune []string  // regions whose calls become their callers' own work
	Ranks arrow.Set // the only processes to keep
}

// Apply returns that part of an experiment. Its errors start with the input's name.
func (c Cut) Apply(input Input) (*cube.Experiment, error) {
	if c.Prune != nil {
		var err error
		if input.Experiment, err = remap.KeepIdleThreads(input.Experiment); err != nil {
			return nil, fmt.Errorf("%s: %w", input.Name, err)
		}
	}
	in, result := &operand{Input: input}, newResult("cut", []Input{input})
	result.Regions, result.Spec = in.Regions, in.Spec
	kept, err := c.cutCalls(result, in)
	if err = cmp.Or(err, keepRanks(result, in, c.Ranks)); err != nil {
		return nil, fmt.Errorf("%s: %w", in.Name, err)
	}
	result.Traffic = c.cutTraffic(in)
	in.columns = newColumnMap(in.locationTo, len(result.System.Locations))
	result.Topologies = slices.DeleteFunc(uniteTopologies([]*operand{in}), func(t cube.Topology) bool {
		return len(t.Locations) == 0
	})
	// The subtree of a pruned call is already in its caller's inclusive value.
	inclusive := &operand{Input: input, callTo: kept, columns: in.columns}
	result.Metrics.Tree = in.Metrics.Tree
	for _, source := range in.Metrics.List {
		m := definitionOf(source)
		result.Metrics.List = append(result.Metrics.List, m)
		// In another tree an expression would no longer find the regions that it asks for.
		treeChanged := result.Calls.Len() < in.Calls.Len()
		if m.Type.Derived() && !isEvaluatedFirst(source) && (!treeChanged || !hasCellValues(source)) {
			continue
		}
		rows, err := cells.Tabulate(in.Experiment, source)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
		p := &part{rows, in}
		if p.Inclusive {
			p.in = inclusive
		}
		values, fields := align(result, []*part{p}, p.Inclusive)
		values.Fields = slices.Concat(fields...)
		setValues(m, values)
	}
	cubepl.Bind(result)
	return result, nil
}

// cutCalls gives the result its call tree, and tells the input which call path takes in the own value of each of its.
// It returns the same mapping without the call paths that were pruned.
func (c Cut) cutCalls(result *cube.Experiment, in *operand) (kept []cube.ID, err error) {
	calls := &in.Calls
	roots, err := c.roots(in.Experiment)
	if err != nil {
		return nil, err
	}
	pruned, err := c.pruned(in.Experiment, roots)
	if err != nil {
		return nil, err
	}
	var draft callDraft
	kept = slices.Repeat([]cube.ID{cube.None}, int(calls.Len()))
	in.callTo = slices.Clone(kept)
	for _, root := range roots {
		for call := root; call < calls.End[root]; call++ {
			parent := cube.None
			if call != root {
				parent = in.callTo[calls.Parent[call]]
			}
			if in.callTo[call] = parent; !pruned[call] {
				kept[call] = draft.add(parent, calls.Region[call], calls, call)
				in.callTo[call] = kept[call]
			}
		}
	}
	if c.Roots != nil { // a task that was asked for counts toward the totals
		clear(draft.task)
	}
	// Dropping subtrees keeps the order, so no call path moves.
	if result.Calls, _ = draft.finish(); c.Roots == nil && c.Prune == nil {
		result.Calls = *calls
	}
	return kept, nil
}

func (c Cut) roots(e *cube.Experiment) ([]cube.ID, error) {
	if c.Roots == nil {
		return e.Calls.Roots(cube.Scope{}), nil
	}
	wanted := make([]bool, len(e.Regions))
	for _, name := range c.Roots {
		found, err := e.FindRegions(name)
		if err != nil {
			return nil, err
		}
		for region := range found {
			wanted[region] = wanted[region] || found[region]
		}
	}
	return e.Calls.Outermost(func(region cube.ID) bool { return wanted[region] }), nil
}

// pruned marks the calls of the regions to prune below the roots, and everything below those.
func (c Cut) pruned(e *cube.Experiment, roots []cube.ID) ([]bool, error) {
	calls, pruned := &e.Calls, make([]bool, e.Calls.Len())
	for _, name := range c.Prune {
		found, err := e.FindRegions(name)
		if err != nil {
			return nil, err
		}
		some := false
		for _, root := range roots {
			for call := root + 1; call < calls.End[root]; call++ {
				if found[calls.Region[call]] {
					pruned[call], some = true, true
				}
			}
		}
		if !some {
			return nil, fmt.Errorf("%q is not called below a root, so there is nothing to prune", name)
		}
	}
	// A task tree sums all runs of a task. Once one of them is its caller's own work, the tree would count it twice.
	inCaller := map[cube.ID]bool{}
	for call, parent := range calls.Parent {
		pruned[call] = pruned[call] || parent != cube.None && pruned[parent]
		if id := cube.ID(call); id < calls.Tasks && pruned[call] && calls.IsLeaf(id) {
			inCaller[calls.Region[call]] = true
		} else if id >= calls.Tasks && calls.Depth[call] == 1 && c.Roots == nil {
			pruned[call] = pruned[call] || inCaller[calls.Region[call]]
		}
	}
	return pruned, nil
}
