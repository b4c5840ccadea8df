package behaviour

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cubist/cube"
)

// A Loop is a call whose iterations each have a call path of their own below it.
type Loop struct {
	Call       cube.ID
	Name       cube.ID     // the region that people know it by
	Iterations []Iteration // by number
	// Pooled says that there were more iterations than could be kept apart.
	Pooled bool
}

// An Iteration is a call path with a number.
type Iteration struct {
	Number int64
	Call   cube.ID
}

// counter matches the names of parameters that count iterations. Score-P calls those of a dynamic region "instance".
var counter = regexp.MustCompile(`(?i)^(instance|it|iter(ation)?|(time[ _]?)?step|cycle|epoch)$`)

// A mark is a parameter that counts iterations.
type mark struct{ key, value string }

// Loops returns those with at least two iterations, in the order of the call tree. An iteration is either a region such
// as "iteration=7", or a call with such a parameter.
func Loops(e *cube.Experiment) (loops []Loop) {
	type identity struct {
		call, name cube.ID
		key        string
	}
	named, index := map[cube.ID]mark{}, map[identity]int{}
	for id := range e.Regions {
		if key, value, found := strings.Cut(e.Regions[id].Name, "="); found && counter.MatchString(key) {
			named[cube.ID(id)] = mark{key, value}
		}
	}
	if len(named)+len(e.Calls.Sites) == 0 {
		return nil
	}
	for call, parent := range e.Calls.Parent {
		if parent == cube.None {
			continue
		}
		region := e.Calls.Region[call]
		m, found := named[region]
		if found {
			region = e.Calls.Region[parent]
		} else if m, found = parameterMark(e.Calls.Sites[cube.ID(call)]); !found {
			continue
		}
		id := identity{parent, region, m.key}
		if _, known := index[id]; !known {
			index[id], loops = len(loops), append(loops, Loop{Call: parent, Name: region})
		}
		loop := &loops[index[id]]
		if number, err := strconv.ParseFloat(m.value, 64); err == nil && number == float64(int64(number)) {
			loop.Iterations = append(loop.Iterations, Iteration{int64(number), cube.ID(call)})
		} else if m.value == "other" {
			loop.Pooled = true
		}
	}
	for _, loop := range loops {
		slices.SortStableFunc(loop.Iterations, func(a, b Iteration) int { return cmp.Compare(a.Number, b.Number) })
	}
	return slices.DeleteFunc(loops, func(loop Loop) bool { return len(loop.Iterations) < 2 })
}

func parameterMark(site *cube.CallSite) (mark, bool) {
	if site != nil {
		for _, p := range site.Parameters {
			if counter.MatchString(p.Key) {
				return mark{p.Key, p.Value}, true
			}
		}
	}
	return mark{}, false
}

// Holding returns which iteration a call is or lies in, or -1.
func (l *Loop) Holding(calls *cube.Calls, call cube.ID) int {
	return slices.IndexFunc(l.Iterations, func(i Iteration) bool { return calls.Contains(i.Call, call) })
}

// Counterparts returns, for each iteration, the call that is reached from it as a given call is from its own
// iteration, or [cube.None]. A call outside the loop gives the iterations themselves.
func (l *Loop) Counterparts(calls *cube.Calls, call cube.ID) []cube.ID {
	var steps []cube.ID
	if at := l.Holding(calls, call); at >= 0 {
		for ; call != l.Iterations[at].Call; call = calls.Parent[call] {
			steps = append(steps, call)
		}
	}
	found := make([]cube.ID, len(l.Iterations))
	for i, iteration := range l.Iterations {
		found[i] = iteration.Call
		for _, step := range slices.Backward(steps) {
			if found[i] = childLike(calls, found[i], step); found[i] == cube.None {
				break
			}
		}
	}
	return found
}

func childLike(calls *cube.Calls, parent, model cube.ID) cube.ID {
	site := func(call cube.ID) *cube.CallSite { return cmp.Or(calls.Sites[call], &cube.CallSite{Line: -1}) }
	for child := range calls.Children(parent) {
		if calls.Region[child] != calls.Region[model] {
			continue
		}
		if a, b := site(child), site(model); a.File == b.File && a.Line == b.Line && slices.Equal(a.Parameters, b.Parameters) {
			return child
		}
	}
	return cube.None
}
