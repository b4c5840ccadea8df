package cubex

import (
	"slices"

	"cubist/cube"
)

// program reads the regions and the call tree. Call paths nest too deeply for recursion.
func (a *anchor) program() {
	if a.Calls.Len() > 0 {
		a.Fail("there are two <program> elements")
	}
	var parent, region []cube.ID
	var number []int32
	sites := map[cube.ID]*cube.CallSite{}
	open := cube.None
	site := func() *cube.CallSite {
		if sites[open] == nil {
			sites[open] = &cube.CallSite{Line: -1}
		}
		return sites[open]
	}
	for inside := !a.Empty; inside && a.Err == nil; {
		if open == cube.None {
			if inside = a.Child("program"); !inside {
				break
			}
		} else if !a.Child("cnode") {
			open = parent[open]
			continue
		}
		switch name := string(a.Name); {
		case name == "cnode":
			parent, open = append(parent, open), cube.ID(len(parent))
			id, callee := a.callAttributes(site)
			number, region = append(number, id), append(region, callee)
			if a.Empty {
				open = parent[open]
			}
		case name == "region":
			a.region()
		case name == "parameter" && open != cube.None:
			site().Parameters = append(site().Parameters, cube.Parameter{
				Key: a.Attribute("parkey"), Value: a.Attribute("parvalue"), Numeric: a.Attribute("partype") == "numeric",
			})
			a.Skip()
		case name == "attr" && open != cube.None:
			a.attr(&site().Attrs)
		default:
			a.Skip()
		}
	}
	a.Calls = cube.NewCalls(slices.Clip(parent), slices.Clip(region))
	a.Calls.Sites, a.Calls.Number = sites, slices.Clip(number)
	a.checkIDs(number, "call paths")
}

// checkIDs demands that ids number their elements, in any order.
func (a *anchor) checkIDs(ids []int32, elements string) {
	taken := make([]bool, len(ids))
	for _, id := range ids {
		if id < 0 || int(id) >= len(ids) || taken[id] {
			a.Fail("the ids of the %d %s must count from 0 with no gap or repeat, which %d breaks", len(ids), elements, id)
			return
		}
		taken[id] = true
	}
}

// line parses a line number, which is -1 when unknown.
func (a *anchor) line(text []byte) int {
	if len(text) == 0 {
		return -1
	}
	return int(max(a.Integer(text), -1))
}

func (a *anchor) callAttributes(site func() *cube.CallSite) (id int32, region cube.ID) {
	callee := int32(-1)
	a.EachAttribute(func(name, value []byte) {
		switch string(name) {
		case "id", "Id":
			id = a.Integer(value)
		case "calleeId":
			callee = a.Integer(value)
		case "line":
			if line := a.line(value); line >= 0 {
				site().Line = line
			}
		case "mod":
			if len(value) > 0 {
				site().File = a.intern(value)
			}
		}
	})
	region, ok := a.regionByID[callee]
	if !ok {
		a.Fail("call path %d calls region %d, which is not defined", id, callee)
	}
	return id, region
}

func (a *anchor) region() {
	id := a.id()
	if _, taken := a.regionByID[id]; taken {
		a.Fail("two regions have the id %d", id)
	}
	a.regionByID[id] = cube.ID(len(a.Regions))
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
