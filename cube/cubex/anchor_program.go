package cubex

import "cubist/cube"

// shortestCall is about the least text that a call path takes in a large file.
const shortestCall = 40

// A callBuilder is the call tree while it is read.
type callBuilder struct {
	parent, region []cube.ID
	number         []int32
	sites          map[cube.ID]*cube.CallSite
	open           cube.ID
}

func (b *callBuilder) enter(number int32, region cube.ID) {
	b.parent, b.region, b.number = append(b.parent, b.open), append(b.region, region), append(b.number, number)
	b.open = cube.ID(len(b.parent) - 1)
}

func (b *callBuilder) leave() { b.open = b.parent[b.open] }

func (b *callBuilder) site() *cube.CallSite {
	if b.sites[b.open] == nil {
		b.sites[b.open] = &cube.CallSite{Line: -1}
	}
	return b.sites[b.open]
}

// program reads the regions and the call tree. Call paths nest too deeply for recursion.
func (a *anchor) program() {
	if a.Calls.Len() > 0 {
		a.Fail("there are two <program> elements")
	}
	room := func() []int32 { return make([]int32, 0, min(len(a.Rest())/shortestCall, 1<<18)) }
	b := callBuilder{room(), room(), room(), map[cube.ID]*cube.CallSite{}, cube.None}
	var ids [2]int32
	for inside := !a.Empty; inside && a.Err == nil; {
		switch {
		case a.Match(ids[:], `<cnode id="`, `" calleeId="`, `">`):
			b.enter(ids[0], a.callee(ids[0], ids[1]))
		case b.open == cube.None:
			if inside = a.Child("program"); inside {
				a.programChild(&b)
			}
		case a.Match(nil, "</cnode>") || !a.Child("cnode"):
			b.leave()
		default:
			a.programChild(&b)
		}
	}
	a.Calls = cube.NewCalls(fitted(b.parent), fitted(b.region))
	a.Calls.Sites, a.Calls.Number = b.sites, fitted(b.number)
	a.checkIDs(b.number, "call paths")
}

func (a *anchor) programChild(b *callBuilder) {
	switch name := string(a.Name); {
	case name == "cnode":
		a.call(b)
	case name == "region":
		a.region()
	case name == "parameter" && b.open != cube.None:
		b.site().Parameters = append(b.site().Parameters, cube.Parameter{
			Key: a.Attribute("parkey"), Value: a.Attribute("parvalue"), Numeric: a.Attribute("partype") == "numeric",
		})
		a.Skip()
	case name == "attr" && b.open != cube.None:
		a.attr(&b.site().Attrs)
	default:
		a.Skip()
	}
}

func (a *anchor) call(b *callBuilder) {
	id, callee, site := int32(-1), int32(-1), cube.CallSite{Line: -1}
	a.EachAttribute(func(name, value []byte) {
		switch string(name) {
		case "id", "Id":
			id = a.Integer(value)
		case "calleeId":
			callee = a.Integer(value)
		case "line":
			site.Line = a.line(value)
		case "mod":
			site.File = a.intern(value)
		}
	})
	if b.enter(id, a.callee(id, callee)); site.Line >= 0 || site.File != "" {
		*b.site() = site
	}
	if a.Empty {
		b.leave()
	}
}

func (a *anchor) callee(call, id int32) cube.ID {
	if id >= 0 && id < a.regionsInOrder {
		return id
	}
	region, ok := a.regionByID[id]
	if !ok {
		a.Fail("call path %d calls region %d, which is not defined", call, id)
	}
	return region
}

// line parses a line number, which is -1 when unknown.
func (a *anchor) line(text []byte) int {
	if len(text) == 0 {
		return -1
	}
	return int(max(a.Integer(text), -1))
}

func (a *anchor) region() {
	id := a.id()
	if _, taken := a.regionByID[id]; taken {
		a.Fail("two regions have the id %d", id)
	}
	if a.regionByID[id] = cube.ID(len(a.Regions)); id == a.regionsInOrder && int(id) == len(a.Regions) {
		a.regionsInOrder++
	}
	r := cube.Region{Begin: -1, End: -1, Paradigm: "unknown", Role: "unknown"}
	a.EachAttribute(func(name, value []byte) {
		switch string(name) {
		case "mod":
			r.File = a.intern(value)
		case "begin":
			r.Begin = a.line(value)
		case "end":
			r.End = a.line(value)
		}
	})
	a.Children("region", func() {
		switch string(a.Name) {
		case "name":
			r.Name = a.Text()
		case "mangled_name":
			r.MangledName = a.Text()
		case "paradigm":
			r.Paradigm = a.intern(a.Raw())
		case "role":
			r.Role = a.intern(a.Raw())
		case "url":
			r.URL = a.Text()
		case "descr":
			r.Description = a.Text()
		case "attr":
			a.attr(&r.Attrs)
		default:
			a.Skip()
		}
	})
	if r.MangledName == "" || r.MangledName == r.Name {
		r.MangledName = r.Name
	}
	a.Regions = append(a.Regions, r)
}
