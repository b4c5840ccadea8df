package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/behaviour"
	"cubist/views/picture"
	"cubist/views/view"
)

// largestCalls returns those in scope that have the most of some metrics as their own, the largest first.
func (s *Session) largestCalls(name string, metrics []cube.MetricTerm, most int) []cube.ID {
	calls, v := &s.e.Calls, &s.view
	return s.remember("largest calls "+name, func() (largest []cube.ID) {
		byCall := s.askByCall(s.e.Select(metrics))
		if byCall == nil {
			return nil
		}
		own, inScope := slices.Clone(byCall.Numbers()[:calls.Len()]), arrow.Span(0, calls.Len()).Without(s.outOfScope())
		for pruned := range outermost(&calls.Tree, v.Pruned).All() {
			if caller := calls.Parent[pruned]; caller != cube.None {
				own[caller] += byCall.At(calls.Slot(pruned, true))
			}
		}
		if v.Roots == nil {
			inScope = inScope.Within(0, calls.Tasks)
		}
		for call := range inScope.All() {
			if size := magnitude(own[call]); size > 0 && (len(largest) < most || size > magnitude(own[largest[most-1]])) {
				at, _ := slices.BinarySearchFunc(largest, size, func(other cube.ID, size float64) int {
					return cmp.Or(cmp.Compare(size, magnitude(own[other])), -1)
				})
				largest = slices.Insert(largest, at, call)[:min(most, len(largest)+1)]
			}
		}
		return largest
	}, metrics, v.Roots, v.Pruned, most)
}

// sheet returns the values of some calls on all members, or nil. Pruned calls count as their caller's own.
func (s *Session) sheet(metrics []cube.MetricTerm, calls []cube.ID, inclusive bool) *picture.Sheet {
	lines, inputs, members := make([][]arrow.Term, len(calls)), make([]any, len(calls)), s.members()
	for i, call := range calls {
		if call == cube.None {
			continue
		}
		lines[i] = []arrow.Term{s.e.Calls.Term(call, inclusive)}
		for pruned := range s.view.Pruned.Within(call+1, s.e.Calls.End[call]).All() {
			if !inclusive && s.e.Calls.Parent[pruned] == call {
				lines[i] = append(lines[i], s.e.Calls.Term(pruned, true))
			}
		}
		inputs[i] = lines[i]
	}
	values := s.remember("sheet", func() *behaviour.Sheet {
		values, err := behaviour.NewSheet(s.e.Experiment, members, metrics, lines)
		s.fail(err)
		return either(err == nil, values, nil)
	}, members, metrics, inputs)
	if values == nil || !slices.ContainsFunc(values.Lines, func(l behaviour.Line) bool { return l.Count > 0 && (l.Min != 0 || l.Max != 0) }) {
		return nil
	}
	return &picture.Sheet{
		Sheet: values, Calls: calls, Selected: s.tree(view.Calls).selected(), SelectedMembers: s.selectedMembers(),
		Unit: s.unit(0), Absolute: s.view.Absolute || members.Len() == 1,
	}
}

func (s *Session) drawSheet(sheet *picture.Sheet, draw func(picture.Canvas) *picture.Picture) *picture.Picture {
	canvas := s.canvas(view.Calls)
	return s.remember("picture of a sheet", func() *picture.Picture {
		p := draw(canvas)
		ofLocations(p.Locations, sheet.Members)
		return p
	}, sheet.Sheet, sheet.Selected, sheet.SelectedMembers, sheet.Absolute, canvas, s.view.Panes[view.Calls].Tab)
}

func (s *Session) callMap(metrics []cube.MetricTerm) *picture.Picture {
	calls := s.largestCalls("in the map", metrics, picture.CallMapLines(s.canvas(view.Calls)))
	sheet := s.sheet(metrics, calls, false)
	if sheet == nil {
		return nil
	}
	const shownCallers = 3
	callers := func(line, most int) (names []string) {
		for call := s.e.Calls.Parent[calls[line]]; call != cube.None && len(names) < most; call = s.e.Calls.Parent[call] {
			names = slices.Insert(names, 0, s.callName(call))
		}
		return names
	}
	sheet.Detail = func(line int) string {
		return clip(strings.Join(append(callers(line, shownCallers), s.callName(calls[line])), " › "))
	}
	return s.drawSheet(sheet, func(canvas picture.Canvas) *picture.Picture {
		return sheet.CallMap(canvas, func(line int) (call, caller string) {
			return s.callName(calls[line]), strings.Join(callers(line, 1), "")
		})
	})
}

// innerChoice is that of the selected call within each iteration. The other choices are the numbers of loops.
const innerChoice = "inner"

// currentLoop returns the innermost loop around the selected call, or else the loop with the largest value in or
// outside it. If the call lies within an iteration, it returns that call too.
func (s *Session) currentLoop() (at int, inner cube.ID) {
	loops, calls, call := s.profile.loops(), &s.e.Calls, cube.None
	if selected := s.tree(view.Calls).selected(); selected != nil {
		call = selected[0].From
	}
	for at := range slices.Backward(loops) {
		if held := loops[at].Holding(calls, call); held >= 0 {
			return at, either(loops[at].Iterations[held].Call == call, cube.None, call)
		} else if loops[at].Call == call {
			return at, cube.None
		}
	}
	if byCall := s.byCall()(); byCall != nil {
		size := func(at int) float64 { return magnitude(byCall.At(calls.Slot(loops[at].Call, true))) }
		for other := range loops {
			at = either(size(other) > size(at), other, at)
		}
	}
	return at, cube.None
}

func (s *Session) loopControls() []Control {
	const most = 30
	if s.view.Panes[view.Calls].Tab != IterationsTab {
		return nil
	}
	var choices []Choice
	current, inner := s.currentLoop()
	for at, loop := range s.profile.loops() {
		if at < most || at == current {
			title := s.profile.regionName(loop.Name)
			if caller := s.e.Calls.Parent[loop.Call]; caller != cube.None && len(s.profile.loops()) > 1 {
				title += " in " + s.callName(caller)
			}
			choices = append(choices, Choice{Value: strconv.Itoa(at), Title: clip("All of " + title)})
		}
	}
	chosen := strconv.Itoa(current)
	if inner != cube.None {
		choices = append(choices, Choice{Value: innerChoice, Title: clip("Only " + s.callName(inner))})
		chosen = either(s.view.Inner, innerChoice, chosen)
	}
	return []Control{{"loop", "Part of the program", choose(choices, chosen)}}
}

func (s *Session) showLoop(at int) {
	loops := s.profile.loops()
	if at < 0 || at >= len(loops) || s.view.Panes[view.Calls].Tab != IterationsTab {
		return
	}
	if current, _ := s.currentLoop(); at != current {
		s.pickCalls(arrow.SetOf(loops[at].Iterations[0].Call), false)
	}
}

func (s *Session) iterations(metrics []cube.MetricTerm) *picture.Picture {
	at, inner := s.currentLoop()
	loop := &s.profile.loops()[at]
	name := s.profile.regionName(loop.Name)
	heading := fmt.Sprintf("%s per iteration of %s", s.metricTitle(), name)
	if inner = either(s.view.Inner, inner, cube.None); inner != cube.None {
		heading = fmt.Sprintf("%s in %s, per iteration of %s", s.metricTitle(), s.callName(inner), name)
	}
	sheet := s.sheet(metrics, loop.Counterparts(&s.e.Calls, inner), true)
	if sheet == nil {
		return nil
	}
	sheet.Detail = func(line int) string { return fmt.Sprint("Iteration ", loop.Iterations[line].Number) }
	return s.drawSheet(sheet, func(canvas picture.Canvas) *picture.Picture { return sheet.Iterations(canvas, heading, loop) })
}
