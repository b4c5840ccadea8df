package algebra

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cubist/cube"
)

// A sibling is a call path among the others of its parent, in the union or in an input.
type sibling struct {
	call       cube.ID
	region     *cube.Region
	identity   *identity
	parameters string
	siteLine   int
	taken      bool
}

func parametersOf(site *cube.CallSite) string {
	var all []string
	for _, p := range site.Parameters {
		if v, err := strconv.ParseFloat(p.Value, 64); p.Numeric && err == nil {
			p.Value = string(cube.AppendNumber(nil, v))
		}
		all = append(all, p.Key+"\x00"+p.Value)
	}
	slices.Sort(all)
	return strings.Join(all, "\x00")
}

// A family matches the children of a call path of the union, which are known, with those of the same one in an input.
type family struct {
	knownParent, parent *cube.Region // nil above the roots
	link                func(known, incoming cube.ID)
}

// match pairs calls of one name with the same parameters, and never across files.
func (f *family) match(known, incoming []sibling) {
	byName := func(a, b sibling) int {
		return cmp.Or(cmp.Compare(a.identity.stem, b.identity.stem), cmp.Compare(a.parameters, b.parameters))
	}
	byFile := func(a, b sibling) int { return cmp.Compare(a.identity.file, b.identity.file) }
	bySymbol := func(a, b sibling) int { return cmp.Compare(a.symbol(), b.symbol()) }
	alike(known, incoming, byName, func(known, incoming []sibling) {
		alike(known, incoming, byFile, func(known, incoming []sibling) {
			alike(known, incoming, bySymbol, f.matchByLine)
			f.matchByLine(free(known), free(incoming))
		})
		// A build without debug information knows no files.
		if len(known) == 1 && len(incoming) == 1 && (known[0].identity.file == "" || incoming[0].identity.file == "") {
			f.matchByLine(free(known), free(incoming))
		}
	})
}

// symbol tells overloads apart.
func (s *sibling) symbol() string {
	if s.region.MangledName == s.region.Name {
		return ""
	}
	return s.region.MangledName
}

// alike sorts both sides, and visits each class that has members on both.
func alike(a, b []sibling, compare func(a, b sibling) int, visit func(a, b []sibling)) {
	slices.SortStableFunc(a, compare)
	slices.SortStableFunc(b, compare)
	for len(a) > 0 && len(b) > 0 {
		switch order := compare(a[0], b[0]); {
		case order < 0:
			a = a[1:]
		case order > 0:
			b = b[1:]
		default:
			n, m := classSize(a, compare), classSize(b, compare)
			visit(a[:n], b[:m])
			a, b = a[n:], b[m:]
		}
	}
}

func classSize(sorted []sibling, compare func(a, b sibling) int) int {
	n := 1
	for n < len(sorted) && compare(sorted[0], sorted[n]) == 0 {
		n++
	}
	return n
}

// free moves the siblings that have no match yet to the front, in their order, and returns them.
func free(siblings []sibling) []sibling {
	n := 0
	for i := range siblings {
		if !siblings[i].taken {
			siblings[n], siblings[i] = siblings[i], siblings[n]
			n++
		}
	}
	return siblings[:n]
}

// matchByLine pairs calls that only their lines tell apart. Equal lines prove little once code has moved, so they count
// only if the parent kept its length, or if the order cannot decide.
func (f *family) matchByLine(known, incoming []sibling) {
	shift, rigid := f.shift()
	if len(known)+len(incoming) > 2 && (rigid || len(known) != len(incoming)) {
		f.matchEqualLines(known, incoming, shift)
		known, incoming = free(known), free(incoming)
	}
	slices.SortStableFunc(known, byLine)
	slices.SortStableFunc(incoming, byLine)
	for i := range min(len(known), len(incoming)) {
		a, b := known[i].identity, incoming[i].identity
		// Two constructs at different lines of a function that did not change are two constructs.
		inside := rigid && a.file == f.knownParent.File && f.knownParent.Begin <= a.line && a.line <= f.knownParent.End
		if !inside || shift != 0 || !a.positional || a.line == b.line {
			f.pair(&known[i], &incoming[i])
		}
	}
}

// shift returns how far the parent moved, and whether it is known to have kept its length.
func (f *family) shift() (lines int, rigid bool) {
	was, is := f.knownParent, f.parent
	if was == nil || was.Begin < 0 || is.Begin < 0 {
		return 0, false
	}
	return is.Begin - was.Begin, was.End > was.Begin && was.End-was.Begin == is.End-is.Begin
}

func byLine(a, b sibling) int {
	return cmp.Or(cmp.Compare(a.identity.line, b.identity.line), cmp.Compare(a.siteLine, b.siteLine))
}

func (f *family) matchEqualLines(known, incoming []sibling, shift int) {
	place := func(s *sibling, shift int) (lines [2]int) {
		if s.identity.positional {
			lines[0] = s.identity.line - shift
		}
		if s.siteLine >= 0 {
			lines[1] = s.siteLine - shift
		}
		return lines
	}
	at := map[[2]int][]*sibling{}
	for i := range known {
		lines := place(&known[i], 0)
		at[lines] = append(at[lines], &known[i])
	}
	for i := range incoming {
		if lines := place(&incoming[i], shift); len(at[lines]) > 0 {
			f.pair(at[lines][0], &incoming[i])
			at[lines] = at[lines][1:]
		}
	}
}

func (f *family) pair(known, incoming *sibling) {
	known.taken, incoming.taken = true, true
	f.link(known.call, incoming.call)
}
