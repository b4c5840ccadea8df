package algebra

import (
	"cmp"
	"iter"
	"slices"

	"cubist/cube"
)

// A program is a call tree and what is known of its regions.
type program struct {
	cube.Calls
	regions    []cube.Region
	identities []identity
}

func programOf(regions []cube.Region, calls cube.Calls, files map[string]string) *program {
	p := &program{Calls: calls, regions: regions, identities: make([]identity, len(regions))}
	for i := range regions {
		p.identities[i] = identify(&regions[i], files)
	}
	return p
}

func (p *program) siblings(buffer []sibling, calls iter.Seq[cube.ID]) []sibling {
	buffer = buffer[:0]
	for call := range calls {
		region := p.Region[call]
		s := sibling{call: call, region: &p.regions[region], identity: &p.identities[region], siteLine: -1}
		if site := p.Sites[call]; site != nil {
			s.siteLine, s.parameters = site.Line, parametersOf(site)
		}
		buffer = append(buffer, s)
	}
	return buffer
}

// roots yields those of the task trees, or all others.
func (p *program) roots(tasks bool) iter.Seq[cube.ID] {
	return func(yield func(cube.ID) bool) {
		for root := range p.Children(cube.None) {
			if root >= p.Tasks == tasks && !yield(root) {
				return
			}
		}
	}
}

// uniteCalls gives a result the union of its inputs' call trees, and tells each input where its call paths went.
func uniteCalls(result *cube.Experiment, inputs []*operand) {
	first := inputs[0]
	union := programOf(slices.Clip(first.Regions), first.Calls, nil)
	first.callTo = count(first.Calls.Len())
	for i := 1; i < len(inputs); i++ {
		in := inputs[i]
		files := matchFiles(filesOf(union.regions), filesOf(in.Regions))
		incoming := programOf(in.Regions, in.Calls, files)
		in.callTo = union.match(incoming)
		if !slices.Contains(in.callTo, cube.None) {
			continue
		}
		position := union.adopt(incoming, in.callTo)
		for _, earlier := range inputs[:i+1] {
			renumber(earlier.callTo, position)
		}
	}
	result.Regions, result.Calls = union.regions, union.Calls
}

// match returns the call path that is the same as each of another program's, or [cube.None]. No two get the same one.
func (p *program) match(other *program) []cube.ID {
	callTo := slices.Repeat([]cube.ID{cube.None}, int(other.Len()))
	f := &family{link: func(known, incoming cube.ID) { callTo[incoming] = known }}
	var known, incoming []sibling
	for _, tasks := range []bool{true, false} {
		known, incoming = p.siblings(known, p.roots(tasks)), other.siblings(incoming, other.roots(tasks))
		f.match(known, incoming)
	}
	p.matchRenamed(other, free(known), free(incoming), f)
	for call := range other.Len() {
		if same := callTo[call]; same != cube.None && !other.IsLeaf(call) {
			f.knownParent, f.parent = &p.regions[p.Region[same]], &other.regions[other.Region[call]]
			known, incoming = p.siblings(known, p.Children(same)), other.siblings(incoming, other.Children(call))
			f.match(known, incoming)
		}
	}
	return callTo
}

// matchRenamed pairs the roots that are named after an executable, if they call something in common.
func (p *program) matchRenamed(other *program, known, incoming []sibling, f *family) {
	const mostExecutables = 100 // more roots than this are a flat profile
	if len(known)*len(incoming) > mostExecutables*mostExecutables {
		return
	}
	for i := range incoming {
		best, most := -1, 0
		for k := range known {
			if known[k].taken || !isProgram(known[k].region) || !isProgram(incoming[i].region) {
				continue
			}
			common := 0
			trial := family{link: func(cube.ID, cube.ID) { common++ }}
			callees := other.siblings(nil, other.Children(incoming[i].call))
			trial.match(p.siblings(nil, p.Children(known[k].call)), callees)
			if common > most {
				best, most = k, common
			}
		}
		if best >= 0 {
			f.pair(&known[best], &incoming[i])
		}
	}
}

// adopt adds the call paths of another program that have no match, and completes callTo with them. Since that breaks
// the depth-first order, it returns where each call path moved to.
func (p *program) adopt(other *program, callTo []cube.ID) (position []cube.ID) {
	regionTo := p.adoptRegions(other, callTo)
	draft := callDraft{parent: slices.Clone(p.Parent), region: slices.Clone(p.Region)}
	for call := range p.Len() {
		draft.site, draft.task = append(draft.site, p.Sites[call]), append(draft.task, call >= p.Tasks)
	}
	for call := range other.Len() {
		if callTo[call] == cube.None {
			parent := mapped(callTo, other.Parent[call])
			callTo[call] = draft.add(parent, regionTo[other.Region[call]], &other.Calls, call)
		}
	}
	p.Calls, position = draft.finish()
	return position
}

// adoptRegions returns the region that stands for each of another program's that is called, and adds those it lacks.
func (p *program) adoptRegions(other *program, callTo []cube.ID) []cube.ID {
	regionTo, claimed := slices.Repeat([]cube.ID{cube.None}, len(other.regions)), map[cube.ID]bool{}
	for call, same := range callTo {
		if region := other.Region[call]; same != cube.None && regionTo[region] == cube.None {
			regionTo[region], claimed[p.Region[same]] = p.Region[same], true
		}
	}
	// The rest may still be called from other places.
	keyOf := func(of *program, region cube.ID) [3]string {
		return [3]string{of.regions[region].Name, of.regions[region].MangledName, of.identities[region].file}
	}
	unclaimed := map[[3]string]cube.ID{}
	for region := range cube.ID(len(p.regions)) {
		if !claimed[region] {
			unclaimed[keyOf(p, region)] = region
		}
	}
	for _, region := range other.Region {
		if regionTo[region] != cube.None {
			continue
		}
		same, ok := unclaimed[keyOf(other, region)]
		if delete(unclaimed, keyOf(other, region)); !ok {
			added, id := other.regions[region], other.identities[region]
			added.File = cmp.Or(id.file, added.File)
			same, p.regions, p.identities = cube.ID(len(p.regions)), append(p.regions, added), append(p.identities, id)
		}
		regionTo[region] = same
	}
	return regionTo
}

// A callDraft is a call tree in any order in which parents precede their children.
type callDraft struct {
	parent, region []cube.ID
	site           []*cube.CallSite
	task           []bool
}

// add copies a call path of another tree.
func (d *callDraft) add(parent, region cube.ID, from *cube.Calls, call cube.ID) cube.ID {
	d.parent, d.region = append(d.parent, parent), append(d.region, region)
	d.site, d.task = append(d.site, from.Sites[call]), append(d.task, call >= from.Tasks)
	return cube.ID(len(d.parent) - 1)
}

// finish returns the tree, with task trees last, and the position of each of the draft's call paths in it.
func (d *callDraft) finish() (cube.Calls, []cube.ID) {
	position, parent := cube.DepthFirst(d.parent)
	// Each tree is now one run of positions, so task trees move back without being torn.
	tasks, isTask := cube.ID(len(parent)), make([]bool, len(parent))
	for call, at := range position {
		if isTask[at] = d.task[call]; isTask[at] {
			tasks--
		}
	}
	moved, next := make([]cube.ID, len(parent)), map[bool]*cube.ID{false: new(cube.ID(0)), true: new(tasks)}
	for at, task := range isTask {
		moved[at] = *next[task]
		*next[task]++
	}
	renumber(position, moved)
	region := make([]cube.ID, len(parent))
	for call, at := range position {
		parent[at], region[at] = mapped(position, d.parent[call]), d.region[call]
	}
	calls := cube.NewCalls(parent, region)
	calls.Tasks = tasks
	for call, site := range d.site {
		if site != nil {
			calls.Sites[position[call]] = site
		}
	}
	return calls, position
}
