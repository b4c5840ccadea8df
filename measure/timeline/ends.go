package timeline

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"sort"

	"cubist/measure/otf2"
)

// An end is one side of a transfer.
type end struct {
	time     Time
	number   uint64 // bytes; for a receive, its place in the order of posting
	tag      uint32
	location otf2.LocationID
}

func (e *end) words() [3]int64 {
	return [3]int64{e.time, int64(e.number), int64(e.location)<<32 | int64(e.tag)}
}

const blockEnds = 64

// ends is a list in the order of time. Neighbours differ little, so an end takes about 5 bytes in place of 24.
type ends struct {
	blocks []block
	count  int
	open   []end // not yet in a block
}

// A block holds by how much each word of an end exceeds the least, in as many bytes as the greatest needs.
type block struct {
	least  [3]int64
	widths [3]uint8
	data   []byte
}

func (l *ends) add(e end) {
	if l.open = append(l.open, e); len(l.open) == blockEnds {
		l.pack()
	}
}

// seal makes all ends readable. None may be added after it.
func (l *ends) seal() {
	if len(l.open) > 0 {
		l.pack()
	}
	l.open = nil
}

func (l *ends) pack() {
	b := block{least: l.open[0].words()}
	most := b.least
	for i := range l.open {
		w := l.open[i].words()
		b.least = [3]int64{min(b.least[0], w[0]), min(b.least[1], w[1]), min(b.least[2], w[2])}
		most = [3]int64{max(most[0], w[0]), max(most[1], w[1]), max(most[2], w[2])}
	}
	for i := range most {
		b.widths[i] = uint8(bits.Len64(uint64(most[i]-b.least[i]))+7) / 8
	}
	b.data = make([]byte, len(l.open)*b.stride()+8) // so that whole words can be loaded and stored
	at := 0
	for i := range l.open {
		for j, word := range l.open[i].words() {
			binary.LittleEndian.PutUint64(b.data[at:], uint64(word-b.least[j]))
			at += int(b.widths[j])
		}
	}
	l.blocks, l.count, l.open = append(l.blocks, b), l.count+len(l.open), l.open[:0]
}

func (b *block) stride() int { return int(b.widths[0] + b.widths[1] + b.widths[2]) }

func (b *block) word(j, at int) int64 {
	return b.least[j] + int64(binary.LittleEndian.Uint64(b.data[at:])&(1<<(8*b.widths[j])-1))
}

func (l *ends) at(i int) end {
	b := &l.blocks[i/blockEnds]
	first := i % blockEnds * b.stride()
	second := first + int(b.widths[0])
	third := b.word(2, second+int(b.widths[1]))
	return end{b.word(0, first), uint64(b.word(1, second)), uint32(third), otf2.LocationID(third >> 32)}
}

// between returns the positions of the ends from one time up to another.
func (l *ends) between(from, to Time) (first, last int) {
	first = sort.Search(l.count, func(i int) bool { return l.at(i).time >= from })
	return first, first + sort.Search(l.count-first, func(i int) bool { return l.at(first+i).time >= to })
}

// within iterates over the ends from one position up to another.
func (l *ends) within(first, last int) iter.Seq2[int, end] {
	return func(yield func(int, end) bool) {
		for i := first; i < last && yield(i, l.at(i)); i++ {
		}
	}
}

func (l *ends) all() iter.Seq2[int, end] { return l.within(0, l.count) }
