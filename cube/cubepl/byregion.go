package cubepl

import (
	"maps"
	"slices"
)

// An init expression typically classifies every call path by its region:
//
//	${i} = 0;
//	while (${i} < ${cube::#callpaths}) { … ${mask}[${i}] = 1; … ${i} = ${i} + 1; };
//
// If a round knows its call path only by the region, and takes nothing over from earlier rounds, then all calls of a
// region get the same elements. One round for each region is then enough. It is the region's last, so variables end
// with the values that the full loop would leave in them.

// loopByRegion runs a loop that way, and reports whether it could.
func (m *machine) loopByRegion(loop *node) bool {
	counter, round := counted(loop)
	if counter == nil || m.frames[counter.slot].get(0).number != 0 {
		return false
	}
	shape := roundShape{counter: counter.slot, arrays: map[int]bool{}, scalars: map[int]bool{}, sound: true}
	shape.findAssignments(round)
	shape.check(round, map[int]bool{}, m.frames)
	filled := func(slot int) bool { return m.frames[slot].size > 0 && m.frames[slot].class == nil }
	if !shape.sound || slices.ContainsFunc(slices.Collect(maps.Keys(shape.arrays)), filled) {
		return false
	}
	class, last := m.trees.regionClasses()
	m.byRegion = shape.arrays
	for _, id := range last {
		m.store(counter, 0, number(id))
		m.charge(loop, loop.size/8) // few rounds reach most of a long classification
		m.execute(round)
	}
	m.byRegion = nil
	m.store(counter, 0, number(len(class)))
	return true
}

func isScalar(n *node, slot int) bool {
	return n.op == opVariable && n.slot == slot && len(n.args) == 0
}

// counted returns the counter of a loop over all call paths, and its body without the step that counts.
func counted(loop *node) (counter, round *node) {
	test, body := loop.args[0], loop.args[1].args
	if test.op != opLess || test.args[1].name != "cube::#callpaths" || len(test.args[1].args) > 0 || len(body) == 0 {
		return nil, nil
	}
	counter, step := test.args[0], body[len(body)-1]
	if !isScalar(counter, counter.slot) || step.op != opAssign || !isScalar(step.args[0], counter.slot) {
		return nil, nil
	}
	sum := step.args[1]
	if sum.op != opAdd || !isScalar(sum.args[0], counter.slot) || sum.args[1].op != opLiteral ||
		sum.args[1].value.number != 1 {
		return nil, nil
	}
	return counter, &node{op: opBody, args: body[:len(body)-1]}
}

// A roundShape is what one round of a loop does with variables.
type roundShape struct {
	counter         int
	arrays, scalars map[int]bool // those that it assigns at the counter, and those without an index
	sound           bool
}

func (s *roundShape) atCounter(n *node) bool {
	return len(n.args) == 1 && isScalar(n.args[0], s.counter)
}

func (s *roundShape) findAssignments(round *node) {
	round.walk(func(n *node) {
		if n.op != opAssign {
			return
		}
		target := n.args[0]
		if s.atCounter(target) {
			s.arrays[target.slot] = true
		} else {
			s.scalars[target.slot] = true
			s.sound = s.sound && len(target.args) == 0
		}
		s.sound = s.sound && target.slot != s.counter && (!s.arrays[target.slot] || !s.scalars[target.slot])
	})
}

// check looks at each read. assigned has the scalars that this round has surely set by then, and gains those of n.
func (s *roundShape) check(n *node, assigned map[int]bool, frames []frame) {
	switch n.op {
	case opRandom, opWhile, opBlock:
		s.sound = false
	case opAssign:
		s.check(n.args[1], assigned, frames)
		assigned[n.args[0].slot] = true
		return
	case opIf:
		s.check(n.args[0], assigned, frames)
		yes, no := maps.Clone(assigned), maps.Clone(assigned)
		if s.check(n.args[1], yes, frames); len(n.args) > 2 {
			s.check(n.args[2], no, frames)
		}
		for slot := range yes {
			assigned[slot] = yes[slot] && no[slot]
		}
		return
	case opBuiltin:
		if n.builtin.byRegion && s.atCounter(n) {
			return
		}
	case opVariable:
		f := &frames[n.slot]
		if s.atCounter(n) && !s.scalars[n.slot] && n.slot != s.counter && (f.class != nil || f.size == 0) {
			return
		}
		s.sound = s.sound && n.slot != s.counter && !s.arrays[n.slot] && (!s.scalars[n.slot] || assigned[n.slot])
	}
	for _, arg := range n.args {
		s.check(arg, assigned, frames)
	}
}
