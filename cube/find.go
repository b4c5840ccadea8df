package cube

import (
	"fmt"
	"slices"
	"strings"

	"cubist/cube/names"
)

// FindRegions marks the regions that a person means by a name: those with exactly that name, or else those that views
// shorten to it. Regions that are never called do not count.
func (e *Experiment) FindRegions(name string) ([]bool, error) {
	called := make([]bool, len(e.Regions))
	for _, region := range e.Calls.Region {
		called[region] = true
	}
	exact := func(r *Region) bool { return r.Name == name || r.MangledName == name }
	short := func(r *Region) bool { return names.Short(r.Name) == name }
	for _, matches := range []func(*Region) bool{exact, short} {
		found, some := make([]bool, len(e.Regions)), false
		for id := range e.Regions {
			found[id] = called[id] && matches(&e.Regions[id])
			some = some || found[id]
		}
		if some {
			return found, nil
		}
	}
	for id, region := range e.Regions {
		if called[id] && strings.Contains(strings.ToLower(region.Name), strings.ToLower(name)) {
			return nil, fmt.Errorf("no region named %q is called; did you mean %q?", name, names.Short(region.Name))
		}
	}
	return nil, fmt.Errorf("no region named %q is called", name)
}

// CallsOf returns the outermost calls of the regions that a person means by a name.
func (e *Experiment) CallsOf(name string) ([]ID, error) {
	regions, err := e.FindRegions(name)
	if err != nil {
		return nil, err
	}
	return e.Calls.Outermost(func(region ID) bool { return regions[region] }), nil
}

// IsParameter reports whether a call only stands for some visits of its parent, as "iteration=7" does.
func (e *Experiment) IsParameter(call ID) bool {
	name, _, found := strings.Cut(e.Regions[e.Calls.Region[call]].Name, "=")
	return found && e.Calls.Parent[call] != None && !strings.Contains(name, "operator") && !strings.ContainsAny(name, "(<[")
}

// Path returns the names of the regions from a root down to a call path.
func (e *Experiment) Path(call ID) (names []string) {
	for ; call != None; call = e.Calls.Parent[call] {
		names = append(names, e.Regions[e.Calls.Region[call]].Name)
	}
	slices.Reverse(names)
	return names
}
