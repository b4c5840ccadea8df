package cubex

import (
	"slices"

	"cubist/cube"
)

// program reads the regions and the call tree. Call paths nest too deeply for recursion.
func (a *anchor) program() {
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
	for inside := !a.empty; inside && a.err == nil; {
		if open == cube.None {
			if inside = a.child("program"); !inside {
				break
			}
		} else if !a.child("cnode") {
			open = parent[open]
			continue
		}
		switch name := string(a.name); {
		case name == "cnode":
			parent, open = append(parent, open), cube.ID(len(parent))
			id, callee := a.callAttributes(site)
			number, region = append(number, id), append(region, callee)
			if a.empty {
				open = parent[open]
			}
		case name == "region":
			a.region()
		case name == "parameter" && open != cube.None:
			site().Parameters = append(site().Parameters, cube.Parameter{
				Key: a.attribute("parkey"), Value: a.attribute("parvalue"), Numeric: a.attribute("partype") == "numeric",
			})
			a.skip()
		case name == "attr" && open != cube.None:
			a.attr(&site().Attrs)
		default:
			a.skip()
		}
	}
	a.Calls = cube.NewCalls(slices.Clip(parent), slices.Clip(region))
	a.Calls.Sites, a.Calls.Number = sites, slices.Clip(number)
}

func (a *anchor) callAttributes(site func() *cube.CallSite) (id int32, region cube.ID) {
	callee := int32(-1)
	a.eachAttribute(func(name, value []byte) {
		switch string(name) {
		case "id", "Id":
			id = a.integer(value)
		case "calleeId":
			callee = a.integer(value)
		case "line":
			if line := a.integer(value); line >= 0 {
				site().Line = int(line)
			}
		case "mod":
			if len(value) > 0 {
				site().File = a.intern(value)
			}
		}
	})
	region, ok := a.regionByID[callee]
	if !ok {
		a.fail("call path %d calls region %d, which is not defined", id, callee)
	}
	return id, region
}

func (a *anchor) region() {
	id := a.id()
	if _, taken := a.regionByID[id]; taken {
		a.fail("two regions have the id %d", id)
	}
	a.regionByID[id] = cube.ID(len(a.Regions))
	r := cube.Region{Begin: -1, End: -1, Paradigm: "unknown", Role: "unknown"}
	a.eachAttribute(func(name, value []byte) {
		switch string(name) {
		case "mod":
			r.File = a.intern(value)
		case "begin":
			r.Begin = int(a.integer(value))
		case "end":
			r.End = int(a.integer(value))
		}
	})
	a.children("region", func() {
		switch string(a.name) {
		case "name":
			r.Name = a.text()
		case "mangled_name":
			r.MangledName = a.text()
		case "paradigm":
			r.Paradigm = a.intern(a.raw())
		case "role":
			r.Role = a.intern(a.raw())
		case "url":
			r.URL = a.text()
		case "descr":
			r.Description = a.text()
		case "attr":
			a.attr(&r.Attrs)
		default:
			a.skip()
		}
	})
	if r.MangledName == "" || r.MangledName == r.Name {
		r.MangledName = r.Name
	}
	a.Regions = append(a.Regions, r)
}
