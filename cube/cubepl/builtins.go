package cubepl

import (
	"cmp"
	"iter"
	"strings"

	"cubist/cube"
)

// A builtin is a variable that describes the experiment.
type builtin struct {
	detail   string
	size     func(*trees) int
	at       func(*trees, cube.ID) value
	byRegion bool // it is indexed by call path, and is the same for all calls of a region
}

func (b *builtin) get(t *trees, index int) value {
	if index < 0 || index >= b.size(t) {
		return unset
	}
	return b.at(t, cube.ID(index))
}

var builtins = func() map[string]*builtin {
	all := map[string]*builtin{}
	family(all, "cube::", "of the experiment", func(*trees) int { return 1 }, func(*trees, cube.ID) cube.ID { return 0 },
		counts)
	family(all, "cube::metric::", "by metric id", func(t *trees) int { return len(t.Metrics.List) }, same, metricFields())
	family(all, "cube::callpath::", "by call path id", func(t *trees) int { return int(t.Calls.Len()) },
		func(t *trees, id cube.ID) cube.ID { return t.callOf(int(id)) }, callFields)
	family(all, "cube::region::", "by region id", func(t *trees) int { return len(t.Regions) },
		func(t *trees, id cube.ID) *cube.Region { return &t.Regions[id] }, regionFields)
	family(all, "cube::stn::", "by system node id", func(t *trees) int { return len(t.system().nodes) },
		func(t *trees, id cube.ID) cube.ID { return t.system().nodes[id] }, nodeFields)
	family(all, "cube::locationgroup::", "by process id", func(t *trees) int { return len(t.system().groups) },
		func(t *trees, id cube.ID) cube.ID { return t.system().groups[id] }, groupFields)
	family(all, "cube::location::", "by location id", func(t *trees) int { return len(t.System.Locations) }, same,
		locationFields)
	all["cube::callpath::calleeid"].byRegion = true
	return all
}()

// fields maps the last part of a variable's name to its value for one item.
type fields[T any] map[string]func(*trees, T) value

func family[T any](
	all map[string]*builtin, prefix, detail string, size func(*trees) int, item func(*trees, cube.ID) T, f fields[T],
) {
	for suffix, field := range f {
		at := func(t *trees, id cube.ID) value { return field(t, item(t, id)) }
		all[prefix+suffix] = &builtin{detail: detail, size: size, at: at}
	}
}

func same(_ *trees, id cube.ID) cube.ID { return id }

// count returns how many of some items satisfy a condition, or how many there are for nil.
func count(items iter.Seq[cube.ID], holds func(cube.ID) bool) (n value) {
	for item := range items {
		n.number += truth(holds == nil || holds(item))
	}
	return n
}

func isVoid(name string) bool { return strings.Contains(name, "VOID") }

func (t *trees) label(location cube.ID) cube.LocationLabel {
	return t.System.Labels[t.System.Locations[location].Label]
}

func (t *trees) countLocations(void bool) value {
	return count(t.System.Everywhere().All(), func(id cube.ID) bool { return isVoid(t.label(id).Name) == void })
}

func (t *trees) countGroups(void bool) (n value) {
	for _, group := range t.system().groups {
		n.number += truth(isVoid(t.System.Nodes[group].Name) == void)
	}
	return n
}

func (t *trees) countBelow(node cube.ID, groups bool) value {
	return count(t.System.Children(node), func(child cube.ID) bool { return t.System.Nodes[child].Group == groups })
}

var counts = fields[cube.ID]{
	"filename":         func(*trees, cube.ID) value { return unset }, // a path would tell of the machine
	"#mirrors":         func(t *trees, _ cube.ID) value { return number(len(t.Mirrors)) },
	"#metrics":         func(t *trees, _ cube.ID) value { return number(len(t.Metrics.List)) },
	"#root::metrics":   func(t *trees, _ cube.ID) value { return count(t.Metrics.Children(cube.None), nil) },
	"#regions":         func(t *trees, _ cube.ID) value { return number(len(t.Regions)) },
	"#callpaths":       func(t *trees, _ cube.ID) value { return number(t.Calls.Len()) },
	"#root::callpaths": func(t *trees, _ cube.ID) value { return count(t.Calls.Children(cube.None), nil) },
	"#locations":       func(t *trees, _ cube.ID) value { return number(len(t.System.Locations)) },
	"#locationgroups":  func(t *trees, _ cube.ID) value { return number(len(t.system().groups)) },
	"#stns":            func(t *trees, _ cube.ID) value { return number(len(t.system().nodes)) },
	"#rootstns":        func(t *trees, _ cube.ID) value { return t.countBelow(cube.None, false) },

	"#locations::void":         func(t *trees, _ cube.ID) value { return t.countLocations(true) },
	"#locations::nonvoid":      func(t *trees, _ cube.ID) value { return t.countLocations(false) },
	"#locationgroups::void":    func(t *trees, _ cube.ID) value { return t.countGroups(true) },
	"#locationgroups::nonvoid": func(t *trees, _ cube.ID) value { return t.countGroups(false) },
}

// properties has what cube::metric::get can ask for.
var properties = map[string]func(*cube.Metric) string{
	"unique name":  func(m *cube.Metric) string { return m.Name },
	"display name": func(m *cube.Metric) string { return m.Title },
	"uom":          func(m *cube.Metric) string { return m.Unit },
	"dtype":        func(m *cube.Metric) string { return cmp.Or(m.Kind.Name, cube.Float.Name) },
	"url":          func(m *cube.Metric) string { return m.URL },
	"description":  func(m *cube.Metric) string { return m.Description },
	"value":        func(m *cube.Metric) string { return map[bool]string{true: "VOID"}[m.Void] },
}

func metricFields() fields[cube.ID] {
	f := fields[cube.ID]{
		"expression":     func(t *trees, id cube.ID) value { return text(t.Metrics.List[id].Formula.Expression) },
		"initexpression": func(t *trees, id cube.ID) value { return text(t.Metrics.List[id].Formula.Init) },
		"#children":      func(t *trees, id cube.ID) value { return count(t.Metrics.Children(id), nil) },
		"parent::id":     func(t *trees, id cube.ID) value { return number(t.Metrics.Parent[id]) },
	}
	for suffix, property := range map[string]string{
		"uniq::name": "unique name", "disp::name": "display name",
		"uom": "uom", "dtype": "dtype", "url": "url", "description": "description",
	} {
		f[suffix] = func(t *trees, id cube.ID) value { return text(properties[property](t.Metrics.List[id])) }
	}
	return f
}

func (t *trees) site(call cube.ID) *cube.CallSite {
	if site := t.Calls.Sites[call]; site != nil {
		return site
	}
	return &cube.CallSite{Line: -1}
}

var callFields = fields[cube.ID]{
	"calleeid":   func(t *trees, call cube.ID) value { return number(t.Calls.Region[call]) },
	"parent::id": func(t *trees, call cube.ID) value { return number(t.idOf(t.Calls.Parent[call])) },
	"#children":  func(t *trees, call cube.ID) value { return count(t.Calls.Children(call), nil) },
	"mod":        func(t *trees, call cube.ID) value { return text(t.site(call).File) },
	"line":       func(t *trees, call cube.ID) value { return number(t.site(call).Line) },
}

var regionFields = fields[*cube.Region]{
	"name":          func(_ *trees, r *cube.Region) value { return text(r.Name) },
	"mangled::name": func(_ *trees, r *cube.Region) value { return text(r.MangledName) },
	"paradigm":      func(_ *trees, r *cube.Region) value { return text(r.Paradigm) },
	"role":          func(_ *trees, r *cube.Region) value { return text(r.Role) },
	"mod":           func(_ *trees, r *cube.Region) value { return text(r.File) },
	"url":           func(_ *trees, r *cube.Region) value { return text(r.URL) },
	"description":   func(_ *trees, r *cube.Region) value { return text(r.Description) },
	"begin::line":   func(_ *trees, r *cube.Region) value { return number(r.Begin) },
	"end::line":     func(_ *trees, r *cube.Region) value { return number(r.End) },
}

func nodeName(t *trees, n cube.ID) value    { return text(t.System.Nodes[n].Name) }
func parentSysid(t *trees, n cube.ID) value { return number(t.nodeSysid(t.System.Parent[n])) }

func (t *trees) nodeID(n cube.ID) value {
	if n == cube.None {
		return number(n)
	}
	return number(t.system().id[n])
}

var nodeFields = fields[cube.ID]{
	"name":            nodeName,
	"class":           func(t *trees, n cube.ID) value { return text(t.System.Nodes[n].Class) },
	"#children":       func(t *trees, n cube.ID) value { return t.countBelow(n, false) },
	"#locationgroups": func(t *trees, n cube.ID) value { return t.countBelow(n, true) },
	"parent::sysid":   parentSysid,
}

// The types of groups and locations that are not 0.
var (
	groupTypes    = map[string]int{"metrics": 1, "accelerator": 2}
	locationTypes = map[string]int{"gpu": 1, "accelerator stream": 1, "metric": 2}
)

var groupFields = fields[cube.ID]{
	"name":          nodeName,
	"rank":          func(t *trees, n cube.ID) value { return number(t.System.Nodes[n].Rank) },
	"type":          func(t *trees, n cube.ID) value { return number(groupTypes[t.System.Nodes[n].Class]) },
	"void":          func(t *trees, n cube.ID) value { return number(truth(isVoid(t.System.Nodes[n].Name))) },
	"#locations":    func(t *trees, n cube.ID) value { return number(len(t.System.Below(n))) },
	"parent::id":    func(t *trees, n cube.ID) value { return t.nodeID(t.System.Parent[n]) },
	"parent::sysid": parentSysid,
}

var locationFields = fields[cube.ID]{
	"name":          func(t *trees, id cube.ID) value { return text(t.label(id).Name) },
	"rank":          func(t *trees, id cube.ID) value { return number(t.System.Locations[id].Rank) },
	"type":          func(t *trees, id cube.ID) value { return number(locationTypes[t.label(id).Type]) },
	"void":          func(t *trees, id cube.ID) value { return number(truth(isVoid(t.label(id).Name))) },
	"parent::id":    func(t *trees, id cube.ID) value { return t.nodeID(t.System.Locations[id].Group) },
	"parent::sysid": func(t *trees, id cube.ID) value { return number(t.nodeSysid(t.System.Locations[id].Group)) },
}
