//go:build linux && amd64 && cgo

package rings

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"testing"

	"golang.org/x/sys/unix"

	"cubist/cube"
	"cubist/measure/otf2"
	"cubist/measure/tracing"
)

// A program has two threads, and a node of each kind.
type program struct{}

var programNodes = []Node{
	{Parent: otf2.None, Region: 0, Role: otf2.RoleArtificial}, {Parent: 0, Region: 1, Role: otf2.RoleFunction},
	{Parent: 1, Region: 2, Role: otf2.RoleParallel}, {Parent: otf2.None, Region: 2, Role: otf2.RoleParallel},
	{Parent: 2, Region: 3, Role: otf2.RoleTask}, {Parent: 3, Region: 4, Role: otf2.RoleCritical},
	{Parent: 1, Region: otf2.None, Parameter: &cube.Parameter{Key: "n", Value: "1"}}, {Parent: 6, Region: otf2.None},
	{Parent: 1, Region: 5, Role: otf2.RolePointToPoint},
}

func (program) Nodes(first int) []Node    { return programNodes[first:] }
func (program) Group(uint64) otf2.GroupID { return 0 }
func (program) Counters() []string        { return nil }
func (program) Identity() (int, bool)     { return 0, false }
func (program) Threads() int              { return 2 }
func (program) Thread(index int) Thread   { return Thread{Number: index} }

func visit(tag, node, time uint64) uint64 { return time<<timeShift | node<<tagBits | tag }

func header(kind, words, time uint64) uint64 {
	return time<<timeShift | words<<lengthShift | kind<<tagBits | tagRecord
}

// drained returns the anchor of a trace whose threads have written some words.
func drained(tb testing.TB, threads ...[]uint64) string {
	const headerBytes = 4096
	mapping, err := unix.Mmap(-1, 0, headerBytes+2*(headerBytes+8*ringWords), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANON)
	if err != nil {
		tb.Fatal(err)
	}
	defer unix.Munmap(mapping) //nolint:errcheck // it was mapped
	o := Options{Anchor: filepath.Join(tb.TempDir(), "traces.otf2"), Limit: &Limit{left: math.MaxInt64}, To: math.MaxInt64}
	r := Start(mapping, program{}, o)
	for i, words := range threads {
		r.ring(i).head.Store(uint64(copy(r.ring(i).words[:], words)))
	}
	saved, err := r.Close(1<<timeBits, tracing.Complete)
	if err != nil {
		tb.Fatal(err)
	}
	d := &otf2.Definitions{Clock: otf2.Clock{TicksPerSecond: 1}, Processes: []otf2.Process{{}}, Regions: make([]otf2.Region, 6)}
	for _, thread := range saved.Threads {
		d.Locations = append(d.Locations, otf2.Location{Number: thread.Number})
	}
	if err := otf2.WriteDefinitions(o.Anchor, d, nil); err != nil {
		tb.Fatal(err)
	}
	return o.Anchor
}

func wordsOf(data []byte) []uint64 {
	words := make([]uint64, len(data)/8)
	_, _ = binary.Decode(data, binary.LittleEndian, words)
	return words
}

// A program can write anything over its rings.
func FuzzEventsStayBalanced(f *testing.F) {
	bytesOf := func(words ...uint64) []byte {
		data, _ := binary.Append(nil, binary.LittleEndian, words)
		return data
	}
	f.Add(bytesOf(visit(tagEnter, 0, 1), visit(tagEnter, 2, 2), header(recordTeam, 2, 3), 2<<32, 0, visit(tagEnter, 4, 4),
		visit(tagEnter, 4, 5), visit(tagLeave, 2, 6), visit(tagEnter, 7, 7), visit(tagLeave, 8, 8), visit(tagEnter, 99, 9)),
		bytesOf(visit(tagEnter, 3, 3), header(recordTeam, 2, 3), 2<<32|1, 0, visit(tagEnter, 5, 4), header(recordAcquire, 2, 4), 1<<32, 0))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		trace, err := otf2.Open(drained(t, wordsOf(first), wordsOf(second)))
		if err != nil {
			t.Fatal(err)
		}
		for id := range otf2.LocationID(len(trace.Locations)) {
			var open []otf2.RegionID
			reader := trace.Read(id)
			for e := range reader.All() {
				if e.Kind == otf2.Enter {
					open = append(open, e.Region)
				} else if last := len(open) - 1; e.Kind == otf2.Leave && (last < 0 || open[last] != e.Region) {
					t.Fatalf("it leaves %d inside %v", e.Region, open)
				} else if e.Kind == otf2.Leave {
					open = open[:last]
				}
			}
			if len(open) > 0 || reader.Err() != nil {
				t.Errorf("%v stay open: %v", open, reader.Err())
			}
		}
	})
}

// Sprints end anywhere: at a full draft, a slice, a write, a chunk, and at an event that they do not know.
func TestSprintsWriteWhatTheRingHas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() uint64 { return random.Uint64() >> (33 + random.IntN(31)) }
	path, depth := []uint64{0, 1, 8}, 0
	var words []uint64
	var want []otf2.Event
	for time := uint64(1); len(words) < ringWords-8; time += random.Uint64N(3) {
		e := otf2.Event{Time: otf2.Time(time)}
		switch choice := random.IntN(50); {
		case choice < 20 && depth < len(path) || depth == 0:
			words, e.Kind, e.Region = append(words, visit(tagEnter, path[depth], time)), otf2.Enter, programNodes[path[depth]].Region
			depth++
		case choice < 40 && depth > 1:
			depth--
			words, e.Kind, e.Region = append(words, visit(tagLeave, path[depth], time)), otf2.Leave, programNodes[path[depth]].Region
		case choice < 49:
			kind, length := []uint64{recordSend, recordReceive}[random.IntN(2)], 2+random.Uint64N(2)
			e.Peer, e.Comm, e.Tag, e.ID, e.Bytes = int32(number()), otf2.None, uint32(number()), number(), (length-2)*number()<<20
			words = append(words, header(kind, length, time), uint64(e.Peer)|uint64(e.Tag)<<32, e.ID<<32|1, e.Bytes)[:len(words)+1+int(length)]
			e.Kind = messageKinds[kind][min(e.ID, 1)]
		default:
			words, e.Kind, e.ID = append(words, header(recordSendDone, 2, time), 0, 7<<32), otf2.MpiIsendComplete, 7
		}
		want = append(want, e)
	}
	trace, err := otf2.Open(drained(t, words))
	if err != nil {
		t.Fatal(err)
	}
	reader := trace.Read(0)
	for i := range want {
		if got := reader.Next(); got == nil || !reflect.DeepEqual(*got, want[i]) {
			t.Fatalf("event %d is %+v, want %+v", i, got, want[i])
		}
	}
}

func BenchmarkDraining(b *testing.B) {
	for name, events := range map[string][]uint64{
		"functions": {visit(tagEnter, 1, 0), visit(tagLeave, 1, 0)},
		"messages":  {visit(tagEnter, 8, 0), header(recordSend, 3, 0), 1, 1, 8, visit(tagLeave, 8, 0)},
	} {
		words, visits := []uint64{visit(tagEnter, 0, 0)}, uint64(0)
		for ; len(words)+len(events) < ringWords; visits++ {
			words = append(words, events...)
			words[len(words)-len(events)] += 2 * visits << timeShift
			words[len(words)-1] += (2*visits + 1) << timeShift
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				drained(b, words)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(visits), "ns/visit")
		})
	}
}
