package tracing

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/pieces"
	"cubist/measure/otf2"
)

// A host has a counter and a wall clock that are both wrong in their own way.
type host struct {
	rate, boot   float64 // ticks in a true nanosecond, and at true time 0
	ahead, drift float64 // of the wall clock: nanoseconds at true time 0, and per nanosecond
}

func (h host) ticks(t float64) otf2.Time { return otf2.Time(h.boot + h.rate*t) }

func (h host) reading(t float64) Reading {
	return Reading{h.ticks(t), 1_800_000_000e9 + int64(h.ahead+t*(1+h.drift))}
}

const runLength = 60e9

// part is that of a rank that is alone on a host, and has an event at the start of each second.
func (h host) part(t *testing.T, dir string, rank, ranks int) *Part {
	w := otf2.NewWriter(Anchor(dir), uint64(rank))
	for at := 1e9; at < runLength; at += 1e9 {
		w.Enter(h.ticks(at), 0)
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	end := h.ticks(runLength)
	return &Part{
		Host: fmt.Sprint("node", rank), First: h.reading(0), Last: h.reading(runLength), Groups: [][]int32{nil},
		Regions: []cube.Region{{Name: fmt.Sprint("work", rank)}},
		Processes: []Process{{
			Rank: rank, Ranks: ranks, MPI: true, Started: h.ticks(0), From: h.ticks(0), To: end, Latest: end,
			Threads: []Thread{{Number: uint64(rank)}},
		}},
	}
}

func assembled(t *testing.T, dir string, parts ...*Part) *otf2.Trace {
	t.Helper()
	_ = os.Mkdir(filepath.Join(dir, pieces.Folder), 0o777)
	for i, part := range parts {
		if err := part.Save(filepath.Join(dir, pieces.Folder, fmt.Sprint(i, Extension))); err != nil {
			t.Fatal(err)
		}
	}
	if err := Assemble(dir); err != nil {
		t.Fatal(err)
	}
	trace, err := otf2.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// disagreement returns the most seconds between events of two locations that happened at the same moment.
func disagreement(trace *otf2.Trace) (most float64) {
	first, second := trace.Read(0), trace.Read(1)
	for e := range first.All() {
		most = max(most, math.Abs(trace.Clock.Seconds(second.Next().Time-e.Time)))
	}
	return most
}

func TestMeetingsAlignSkewedAndDriftingClocks(t *testing.T) {
	for seed := range uint64(20) {
		random, dir := rand.New(rand.NewPCG(seed, 1)), t.TempDir()
		var hosts []host
		var parts []*Part
		for rank := range 2 {
			// The wall clocks differ by up to 50 ms, and their drift adds up to 6 µs between two meetings.
			h := host{2 + random.Float64(), 1e15 * random.Float64(), 50e6 * random.Float64(), 20e-6 * random.Float64()}
			hosts, parts = append(hosts, h), append(parts, h.part(t, dir, rank, 2))
		}
		for number := range uint32(200) {
			last := float64(number) * runLength / 200
			for rank, h := range hosts {
				waited, late := 1e6*random.Float64(), 2e3+3e3*random.Float64()
				if random.IntN(30) == 0 {
					late = 10e6 // it has lost its core
				}
				p := &parts[rank].Processes[0]
				p.Meetings = append(p.Meetings, Meeting{number, h.ticks(last - waited), h.ticks(last + late)})
			}
		}
		trace := assembled(t, dir, parts...)
		if got := disagreement(trace); got > 3e-6 {
			t.Errorf("seed %d: the clocks are %v s apart", seed, got)
		}
		if got := trace.Clock.Seconds(trace.Clock.End - trace.Clock.Start); math.Abs(got-runLength/1e9) > 2e-3 {
			t.Errorf("seed %d: the run takes %v s", seed, got)
		}
	}
}

func TestWallClocksAlignARunWithoutMeetings(t *testing.T) {
	dir := t.TempDir()
	trace := assembled(t, dir, host{rate: 2, boot: 7e14}.part(t, dir, 0, 2), host{rate: 3, ahead: 1e3}.part(t, dir, 1, 2))
	if got := disagreement(trace); math.Abs(got-1e-6) > 2e-9 {
		t.Errorf("the clocks are %v s apart, but the wall clocks 1 µs", got)
	}
	if name := trace.Regions[trace.Read(1).Next().Region].Name; name != "work1" || len(trace.Nodes) != 3 {
		t.Errorf("the second rank enters %s, and the nodes are %v", name, trace.Nodes)
	}
}

func TestNodesAgreeOnCommunicatorsWithoutTalking(t *testing.T) {
	dir, h := t.TempDir(), host{rate: 1}
	first, second := h.part(t, dir, 0, 3), h.part(t, dir, 2, 3)
	// Each has numbers of its own for two copies of the world, a part of the second copy, and an intercommunicator.
	first.Groups, second.Groups = [][]int32{nil, {0}, {2, 0}, {2}}, [][]int32{nil, {2, 0}, {2}, {0}}
	first.Processes[0].Comms = []Comm{
		{Scope: 2, Group: 1}, {Scope: 3, Parent: 1}, {Scope: 4, Parent: 1}, {Scope: 5, Parent: 4, Group: 2},
		{Scope: 6, Group: 1, Remote: 3, Inter: true},
	}
	second.Processes[0].Comms = []Comm{
		{Scope: 2, Parent: 1}, {Scope: 3, Parent: 1}, {Scope: 4, Parent: 3, Group: 1}, {Scope: 5, Group: 2, Remote: 3, Inter: true},
	}
	trace := assembled(t, dir, second, first)
	var got []string
	for id, c := range trace.Comms {
		got = append(got, fmt.Sprint(c.Parent, trace.Members(otf2.CommID(id), 0)))
	}
	if want := []string{"-1 [0 1 2]", "-1 [0]", "0 [0 1 2]", "0 [0 1 2]", "3 [2 0]", "-1 [2]"}; !slices.Equal(got, want) {
		t.Errorf("the parents and members are %q, want %q", got, want)
	}
	if !trace.IsPartial() || !strings.Contains(trace.Description, "lacks 1 rank") {
		t.Errorf("a trace without rank 1 says %q", trace.Description)
	}
}

func TestMeetingsOfManyHostsComeOutInOrder(t *testing.T) {
	const hosts = 6
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 2))
		var parts []*Part
		for rank := range hosts {
			h := host{2 + random.Float64(), 1e15 * random.Float64(), 1e9 * random.Float64(), 0}
			p := Process{Rank: rank, Ranks: hosts, MPI: true, Started: h.ticks(0), Latest: h.ticks(1e9), Threads: []Thread{{}}}
			for number := range uint32(30) { // on shared cores, ranks are held up for any time from microseconds on
				last, delay := 30e6*float64(1+number), func() float64 { return 5e3 * math.Pow(2000, random.Float64()) }
				p.Meetings = append(p.Meetings, Meeting{number, h.ticks(last - delay()), h.ticks(last + delay())})
			}
			parts = append(parts, &Part{Host: fmt.Sprint(rank), First: h.reading(0), Last: h.reading(1e9), Processes: []Process{p}})
		}
		members, _ := arrange(parts)
		alignClocks(members)
		for i := range hosts * hosts {
			a, b := members[i/hosts], members[i%hosts]
			for n := range a.Meetings {
				if early := a.clock.correct(a.Meetings[n].Enter) - b.clock.correct(b.Meetings[n].Leave); early > 0 {
					t.Fatalf("seed %d: rank %d leaves meeting %d %d ticks before rank %d enters", seed, b.Rank, n, early, a.Rank)
				}
			}
		}
	}
}
