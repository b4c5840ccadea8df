package view

import (
	"encoding/base64"
	"encoding/binary"
	"hash/fnv"
	"net/url"
	"slices"
	"strings"

	"cubist/arrow"
	"cubist/cube"
)

// A growing experiment numbers its items afresh all the time. So its links have marks in place of numbers, as in
// "call=~Zk3a9Qw1.pLx0_2Ab". A mark is a hash of what an item is, and means the same in the finished profile.
const (
	markedSet = "~"
	markBytes = 6
)

// A Mark identifies an item.
type Mark [markBytes]byte

func (m Mark) String() string { return base64.RawURLEncoding.EncodeToString(m[:]) }

// Marks holds a mark for each item of a list. The zero value is an empty list.
type Marks struct {
	of    []Mark
	items map[Mark]cube.ID
	alike map[uint64]uint64 // how many have had to give way, by hash
}

// Add marks the next item by something that it belongs to and by words of its own. Items that are alike in those are
// told apart by their order.
func (m *Marks) Add(above Mark, words ...string) {
	hash := fnv.New64a()
	hash.Write(above[:])
	for _, word := range words {
		hash.Write([]byte(word + "\x00"))
	}
	if m.items == nil {
		m.items, m.alike = map[Mark]cube.ID{}, map[uint64]uint64{}
	}
	first := hash.Sum64()
	mark := markOf(first)
	for m.Find(mark) != cube.None {
		m.alike[first]++
		mark = markOf(first + m.alike[first])
	}
	m.items[mark], m.of = cube.ID(len(m.of)), append(m.of, mark)
}

func markOf(sum uint64) Mark {
	return Mark(binary.LittleEndian.AppendUint64(nil, sum^sum>>(8*markBytes)))
}

// Of returns an item's mark, which is zero if there is no such item.
func (m *Marks) Of(id cube.ID) Mark {
	if id < 0 || int(id) >= len(m.of) {
		return Mark{}
	}
	return m.of[id]
}

// Find returns the item with a mark, or [cube.None].
func (m *Marks) Find(mark Mark) cube.ID {
	if id, ok := m.items[mark]; ok {
		return id
	}
	return cube.None
}

// Parse is Find for a mark as text.
func (m *Marks) Parse(text string) cube.ID {
	if mark, err := base64.RawURLEncoding.DecodeString(text); err == nil && len(mark) == markBytes {
		return m.Find(Mark(mark))
	}
	return cube.None
}

// A List is something whose items a view refers to by number.
type List int

// The lists.
const (
	CallList List = iota
	RegionList
	SystemList
	LocationList
	PositionList // the locations in the system's order
	TopologyList
	FlatList
	CallerList
)

// A reference is a parameter of the query that holds a set of items, or else one.
type reference struct {
	key  string
	list List
	set  *arrow.Set
	one  *cube.ID
}

// references ends with the lists that depend on others: on the scope and on the focus.
func (v *View) references() []reference {
	all := []reference{
		{"root", CallList, &v.Roots, nil}, {"prune", CallList, &v.Pruned, nil}, {"flame", CallList, nil, &v.FlameZoom},
		{"focus", RegionList, nil, &v.Focus}, {"topology", TopologyList, nil, &v.Topology},
		{"picked", LocationList, &v.Picked, nil}, {"zoom", PositionList, &v.MapZoom, nil},
		{"across.call", CallList, &v.Across.Call, nil},
	}
	outline := func(key string, list List, o *Outline) {
		all = append(all, reference{key, list, &o.Selected, nil},
			reference{key + ".open", list, &o.Opened, nil}, reference{key + ".closed", list, &o.Closed, nil})
	}
	outline("call", CallList, &v.Calls)
	outline("system", SystemList, &v.System)
	outline("flat", FlatList, &v.Flat)
	outline("callers", CallerList, &v.Callers)
	return all
}

func (r reference) items() arrow.Set {
	if r.set != nil {
		return *r.set
	}
	return arrow.SetOf(*r.one).Within(0, *r.one+1)
}

// LastingQuery is [View.Query] with marks for numbers. It also spells out all that has other defaults in a finished
// profile.
func (v *View) LastingQuery(defaults *View, metrics *cube.Metrics, marks func(List) *Marks) string {
	usual := *defaults
	usual.Calls.Level, usual.System.Level = -1, -1
	var parts []string
	unmentioned := usual.references()
	for i, r := range v.references() {
		if r.set != nil {
			*unmentioned[i].set = *r.set
		} else {
			*unmentioned[i].one = *r.one
		}
		var words []string
		for id := range r.items().All() {
			if mark := marks(r.list).Of(id); mark != (Mark{}) {
				words = append(words, mark.String())
			}
		}
		if words != nil || r.key == "call" || r.key == "call.open" {
			parts = append(parts, r.key+"="+markedSet+strings.Join(words, "."))
		}
	}
	return v.Query(&usual, metrics) + "&" + strings.Join(parts, "&")
}

// ApplyMarks changes what a query mentions by marks, and passes over items that are not there, or not yet.
func (v *View) ApplyMarks(query url.Values, marks func(List) *Marks) {
	for _, r := range v.references() {
		text, marked := strings.CutPrefix(query.Get(r.key), markedSet)
		if !marked {
			continue
		}
		var found []cube.ID
		list := marks(r.list)
		for word := range strings.SplitSeq(text, ".") {
			if id := list.Parse(word); id != cube.None {
				found = append(found, id)
			}
		}
		if r.set != nil {
			*r.set = arrow.SetOf(found...)
		} else if found != nil {
			*r.one = found[0]
		}
	}
}

// isMarked reports whether a parameter is one for [View.ApplyMarks].
func (v *View) isMarked(key, text string) bool {
	return strings.HasPrefix(text, markedSet) &&
		slices.ContainsFunc(v.references(), func(r reference) bool { return r.key == key })
}
