//go:build linux && amd64 && cgo

package rings

import (
	"maps"
	"slices"
	"strconv"

	"cubist/cube"
	"cubist/measure/otf2"
	"cubist/measure/tracing"
)

// A node is what draining needs of a [Node].
type node struct {
	parent int32
	region otf2.RegionID
	role   otf2.Role
	plain  bool  // its events are an Enter and a Leave, and nothing else
	open   int32 // how often it is on its thread's stack

	code    otf2.Code // of its region, if it is plain
	entered otf2.Time // when a sprint last did
}

// roleParameter marks a node that is an event, and no region.
const roleParameter otf2.Role = 255

// definitions are what the events of a process refer to, apart from regions and groups.
type definitions struct {
	comms      map[uint32]tracing.Comm // by scope
	windows    map[uint32]tracing.Window
	parameters []otf2.Parameter
	strings    []string
	values     map[int32]*otf2.Event // of the nodes that are parameters
	counters   []string
	counted    []int // the index that each has in a record
	meetings   []tracing.Meeting
	spacing    uint32 // of the meetings that are kept
	pthreads   bool
	stalled    otf2.Time
}

func newDefinitions() definitions {
	return definitions{
		comms: map[uint32]tracing.Comm{}, windows: map[uint32]tracing.Window{}, values: map[int32]*otf2.Event{}, spacing: 1,
	}
}

// learn reports whether a node that is new can be described yet.
func (r *Recorder) learn(index int32) bool {
	for _, n := range r.source.Nodes(len(r.nodes)) {
		if n.Parameter != nil {
			r.values[int32(len(r.nodes))], n.Role = r.valueOf(n.Parameter), roleParameter
		}
		plain := n.Region != otf2.None && r.counters == nil &&
			n.Role != otf2.RoleParallel && n.Role != otf2.RoleTask && n.Role != otf2.RoleCritical
		r.nodes = append(r.nodes, node{parent: n.Parent, region: n.Region, role: n.Role, plain: plain, code: otf2.CodeOf(n.Region)})
	}
	return int(index) < len(r.nodes)
}

func (d *definitions) valueOf(p *cube.Parameter) *otf2.Event {
	e, parameter := &otf2.Event{Kind: otf2.ParameterString}, otf2.Parameter{Name: p.Key}
	if signed, err := strconv.ParseInt(p.Value, 10, 64); p.Numeric && err == nil {
		e.Kind, e.Int = otf2.ParameterInt, signed
	} else if unsigned, err := strconv.ParseUint(p.Value, 10, 64); p.Numeric && err == nil {
		e.Kind, e.Int = otf2.ParameterUnsignedInt, int64(unsigned)
	} else {
		e.Text = otf2.StringID(position(&d.strings, p.Value))
	}
	parameter.Type = uint8(e.Kind - otf2.ParameterString)
	e.Param = otf2.ParameterID(position(&d.parameters, parameter))
	return e
}

// position returns where a list has an item, which it appends if need be.
func position[T comparable](list *[]T, item T) int {
	at := slices.Index(*list, item)
	if at < 0 {
		at, *list = len(*list), append(*list, item)
	}
	return at
}

func (d *definitions) setCounters(names []string) {
	for index, name := range names {
		if name != "" {
			d.counters, d.counted = append(d.counters, name), append(d.counted, index)
		}
	}
}

// meet keeps an even sample of the meetings. It depends only on their numbers, so all ranks keep the same.
func (d *definitions) meet(m tracing.Meeting) {
	const most = 256
	if m.Number%d.spacing != 0 {
		return
	}
	if d.meetings = append(d.meetings, m); len(d.meetings) > most {
		d.spacing = max(1, 2*d.spacing)
		d.meetings = slices.DeleteFunc(d.meetings, func(m tracing.Meeting) bool { return m.Number%d.spacing != 0 })
	}
}

// describe returns the definitions in memory that later events leave alone.
func (r *Recorder) describe() *tracing.Process {
	return &tracing.Process{
		Comms: inOrder(r.comms), Windows: inOrder(r.windows), Teams: r.all, Counters: r.counters,
		Parameters: r.parameters, Strings: r.strings, Meetings: slices.Clone(r.meetings), Pthreads: r.pthreads, Stalled: r.stalled,
	}
}

func inOrder[T any](byScope map[uint32]T) (values []T) {
	for _, scope := range slices.Sorted(maps.Keys(byScope)) {
		values = append(values, byScope[scope])
	}
	return values
}
