package behaviour

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/text"
)

// Rank returns the rank that a member is, or belongs to.
func (m *Members) Rank(member int32) int32 { return m.system.Nodes[m.process(member)].Rank }

func (m *Members) thread(member int32) int32 { return m.system.Locations[m.ids[member]].Rank }

// Name names one member as the system tree does.
func (m *Members) Name(member int32) string {
	if m.threads {
		return m.system.LocationName(m.ids[member])
	}
	return m.system.Nodes[m.ids[member]].GroupName()
}

// Label is the shortest name of a member: "7" for a rank or for a thread of the only one, and else "7:2".
func (m *Members) Label(member int32) string {
	switch {
	case !m.threads:
		return strconv.Itoa(int(m.Rank(member)))
	case m.inOneProcess():
		return strconv.Itoa(int(m.thread(member)))
	}
	return fmt.Sprint(m.Rank(member), ":", m.thread(member))
}

func (m *Members) inOneProcess() bool { return m.process(0) == m.process(int32(m.Len()-1)) }

// Count writes a number of members, as in "4,096 ranks".
func (m *Members) Count(n int) string { return text.Count(n, m.Noun(), m.Noun()+"s") }

// Describe names some members in a few words, as in "ranks 0–2, 5" or "thread 0 of all ranks".
func (m *Members) Describe(members arrow.Set) string {
	if members.Len() == m.Len() && m.Len() > 1 {
		return "all " + m.Noun() + "s"
	}
	ranks := m.numbers(members, m.Rank)
	if !m.threads {
		return listed("rank", ranks)
	}
	threads := m.numbers(members, m.thread)
	if m.inOneProcess() {
		return listed("thread", threads)
	}
	all := arrow.Span(0, int32(m.Len()))
	which, whose := "some threads", listed("rank", ranks)
	if slices.Equal(ranks, m.numbers(all, m.Rank)) {
		whose = "all ranks"
	}
	ofRanks := where(m.Len(), func(member int32) bool { return ranks.Has(m.Rank(member)) })
	if ofRanks.Len() == members.Len() {
		which = "all threads"
	} else if ranks.Len()*threads.Len() == members.Len() {
		which = listed("thread", threads)
	}
	return which + " of " + whose
}

func (m *Members) numbers(members arrow.Set, of func(member int32) int32) arrow.Set {
	seen := map[int32]bool{}
	var numbers []int32
	for member := range members.All() {
		if number := of(member); !seen[number] {
			seen[number], numbers = true, append(numbers, number)
		}
	}
	return arrow.SetOf(numbers...)
}

// listed is [text.Numbered] that says what it can of a long list: its stride, or else its beginning.
func listed(noun string, numbers arrow.Set) string {
	const listable = 4
	if len(numbers) <= listable {
		return text.Numbered(noun, numbers)
	}
	last, stride := len(numbers)-1, numbers[1].From-numbers[0].From
	for i, r := range numbers[1:] {
		if r.From-numbers[i].From != stride || r.To-numbers[i].To != stride {
			return text.Numbered(noun, numbers[:listable]) + " and " + text.Whole(numbers[listable:].Len()) + " more"
		}
	}
	return text.Numbered(noun, numbers[:2]) + ", …, " + text.Ranges(numbers[last:], "–", ", ")
}

// hosts names the nodes that some members fill, if those are a few of several. That points at the hardware.
func (m *Members) hosts(members arrow.Set) string {
	const listable = 3
	host := func(member int32) cube.ID { return m.system.Parent[m.process(member)] }
	var nodes []cube.ID
	for member := range members.All() {
		if node := host(member); !slices.Contains(nodes, node) {
			if nodes = append(nodes, node); len(nodes) > listable || node == cube.None {
				return ""
			}
		}
	}
	there := where(m.Len(), func(member int32) bool { return slices.Contains(nodes, host(member)) })
	if there.Len() != members.Len() || there.Len() == m.Len() {
		return ""
	}
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = m.system.Nodes[node].Name
	}
	return strings.Join(names, ", ")
}
