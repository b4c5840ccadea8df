package otf2

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"sort"
	"sync"
)

// A ClockOffset says how many ticks to add to a location's clock, when that shows Time.
type ClockOffset struct {
	Time, Offset Time
}

// local is what a location's own definitions say about its events.
type local struct {
	tables  [mappedSpaces]*table
	offsets []ClockOffset
	once    sync.Once
	err     error
}

// A table maps the numbers in a location's events to IDs.
type table struct {
	dense  []int32
	sparse map[uint64]int32
}

func (t *Trace) local(id LocationID) (*local, error) {
	l := &t.locals[id]
	l.once.Do(func() { l.err = t.readLocal(id, l) })
	return l, l.err
}

func (t *Trace) readLocal(id LocationID, l *local) error {
	path := locationFile(t.Anchor, t.Locations[id].Number, ".def")
	data, err := readDefinitionFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	err = eachRecord(data, t.definitionChunk, func(kind uint8, c *cursor) {
		switch kind {
		case defMappingTable:
			if s := space(c.u8()); s < mappedSpaces {
				l.tables[s] = t.sharedTable(s, c)
			}
		case defClockOffset:
			offset := ClockOffset{Time(c.fixed(8)), Time(c.c64())}
			if n := len(l.offsets); n == 0 || offset.Time > l.offsets[n-1].Time {
				l.offsets = append(l.offsets, offset)
			}
		}
	})
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (t *Trace) sharedTable(s space, c *cursor) *table {
	key := string(c.data)
	shared, known := t.tables.Load(key)
	if !known {
		read := readTable(t.numbers[s], c)
		if c.bad {
			return nil
		}
		shared, _ = t.tables.LoadOrStore(key, read)
	}
	return shared.(*table)
}

func readTable(global numbering, c *cursor) *table {
	n, t := c.count(), new(table)
	if sparse := c.u8() != 0; !sparse {
		t.dense = make([]int32, n)
		for i := range t.dense {
			t.dense[i] = global.id(c.c64())
		}
		return t
	}
	t.dense = make([]int32, min(4*n+64, len(global)))
	for i := range t.dense {
		t.dense[i] = global.id(uint64(i))
	}
	t.sparse = map[uint64]int32{}
	for range n {
		if from, to := c.c64(), global.id(c.c64()); from < uint64(len(t.dense)) {
			t.dense[from] = to
		} else {
			t.sparse[from] = to
		}
	}
	return t
}

// id translates a number in a location's events.
func (r *Reader) id(s space, number uint64) int32 {
	if t := r.local.tables[s]; t != nil {
		if number < uint64(len(t.dense)) {
			return t.dense[number]
		}
		if id, listed := t.sparse[number]; listed {
			return id
		}
	}
	return r.trace.numbers[s].id(number)
}

// A segment is the line that corrects the times in (from, to].
type segment struct {
	from, to Time
	ClockOffset
	slope float64
}

func (s *segment) correct(t Time) Time {
	if s.slope == 0 {
		return t + s.Offset
	}
	return t + s.Offset + Time(math.RoundToEven(float64(t-s.Time)*s.slope))
}

// segmentAt finds the line for a time. The first and last lines extend outward, and a single offset has no effect.
func (l *local) segmentAt(t Time) segment {
	s, last := segment{from: math.MinInt64, to: math.MaxInt64}, len(l.offsets)-2
	if last < 0 {
		return s
	}
	i := sort.Search(last, func(i int) bool { return t <= l.offsets[i+1].Time })
	a, b := l.offsets[i], l.offsets[i+1]
	s.ClockOffset, s.slope = a, float64(b.Offset-a.Offset)/float64(b.Time-a.Time)
	if i > 0 {
		s.from = a.Time
	}
	if i < last {
		s.to = b.Time
	}
	return s
}

// Corrected is the time that readers see for one of a location with these offsets.
func Corrected(t Time, offsets []ClockOffset) Time {
	s := (&local{offsets: offsets}).segmentAt(t)
	return s.correct(t)
}
