package cubex

import (
	"maps"
	"slices"
	"strconv"

	"cubist/cube"
)

// CubeLib 4.6 refuses the types of groups and locations that came after it. Those are written as an older type, with
// the true one in an attribute.
const trueTypeKey = "cubist::type"

var (
	groupTypes    = []string{"process", "metrics"}
	locationTypes = []string{"thread", "gpu", "metric"}
)

func (p *printer) system(s *cube.System) {
	labels := make([]locationText, len(s.Labels))
	for i, label := range s.Labels {
		labels[i] = locationTextOf(label)
	}
	var nodes, groups int32
	node := func(n *cube.SystemNode, id cube.ID) {
		p.raw("<systemtreenode").numberAttribute("Id", nodes).line(">")
		nodes++
		p.element("name", n.Name)
		if p.element("class", n.Class); n.Description != "" {
			p.element("descr", n.Description)
		}
		p.attrs(n.Attrs)
		for child := range s.Children(id) { // groups have to precede nodes
			if s.Nodes[child].Group {
				p.group(s, child, groups, labels)
				groups++
			}
		}
	}
	for root := range s.Children(cube.None) {
		if s.Nodes[root].Group {
			node(&cube.SystemNode{Name: "machine", Class: "machine"}, cube.None)
			p.line("</systemtreenode>")
			break
		}
	}
	p.nested(&s.Tree, func(id cube.ID) string {
		if s.Nodes[id].Group {
			return ""
		}
		node(&s.Nodes[id], id)
		return "</systemtreenode>"
	})
}

func (p *printer) group(s *cube.System, id cube.ID, number int32, labels []locationText) {
	group := &s.Nodes[id]
	p.raw("<locationgroup").numberAttribute("Id", number).line(">")
	p.element("name", group.Name)
	p.raw("<rank>").number(group.Rank).line("</rank>")
	p.knownType(group.Class, groupTypes, "process")
	p.attrs(group.Attrs)
	for _, id := range s.Below(id) {
		location := s.Locations[id]
		text := &labels[location.Label]
		p.raw(`<location Id="`).number(id).raw(text.beforeRank).number(location.Rank).raw(text.afterRank)
		p.attrs(s.LocationAttrs[id])
		p.line("</location>")
	}
	p.line("</locationgroup>")
}

func (p *printer) knownType(actual string, known []string, fallback string) {
	if slices.Contains(known, actual) {
		p.element("type", actual)
		return
	}
	p.element("type", fallback)
	p.attrs(cube.Attrs{{Key: trueTypeKey, Value: actual}})
}

// A locationText is the markup that locations with one label share.
type locationText struct{ beforeRank, afterRank string }

func locationTextOf(label cube.LocationLabel) locationText {
	var before, after printer
	before.raw("\">\n<name>").text(label.Name).raw("</name>\n<rank>")
	fallback := "thread"
	if label.Type == "accelerator stream" {
		fallback = "gpu"
	}
	after.raw("</rank>\n").knownType(label.Type, locationTypes, fallback)
	return locationText{string(before.buffer), string(after.buffer)}
}

// restoreTypes gives groups and locations the types that the writer had to keep from CubeLib.
func restoreTypes(s *cube.System) {
	for n := range s.Nodes {
		if node := &s.Nodes[n]; node.Group && len(node.Attrs) > 0 && node.Attrs[0].Key == trueTypeKey {
			node.Class, node.Attrs = node.Attrs[0].Value, node.Attrs[1:]
		}
	}
	restored := map[cube.LocationLabel]cube.ID{}
	for _, id := range slices.Sorted(maps.Keys(s.LocationAttrs)) {
		attrs, location := s.LocationAttrs[id], &s.Locations[id]
		if attrs[0].Key != trueTypeKey {
			continue
		}
		label := cube.LocationLabel{Name: s.Labels[location.Label].Name, Type: attrs[0].Value}
		if _, ok := restored[label]; !ok {
			restored[label], s.Labels = cube.ID(len(s.Labels)), append(s.Labels, label)
		}
		if location.Label, s.LocationAttrs[id] = restored[label], attrs[1:]; len(attrs) == 1 {
			delete(s.LocationAttrs, id)
		}
	}
}

func (p *printer) topology(t *cube.Topology) {
	p.raw("<cart").attribute("name", t.Name).numberAttribute("ndims", int32(len(t.Dimensions))).line(">")
	for _, d := range t.Dimensions {
		if p.raw("<dim"); d.Name != "" {
			p.attribute("name", d.Name)
		}
		p.numberAttribute("size", d.Size).attribute("periodic", strconv.FormatBool(d.Periodic)).line("/>")
	}
	for i, location := range t.Locations {
		p.raw("<coord").numberAttribute("locId", location)
		separator := ">"
		for _, n := range t.Coordinates[i*len(t.Dimensions):][:len(t.Dimensions)] {
			p.raw(separator).number(n)
			separator = " "
		}
		p.line("</coord>")
	}
	p.line("</cart>")
}
