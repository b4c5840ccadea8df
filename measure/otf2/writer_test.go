package otf2_test

import (
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

// events reads the rest of a location.
func events(r *otf2.Reader) (all []otf2.Event) {
	for e := range r.All() {
		all = append(all, kept(e))
	}
	return all
}

func kept(e *otf2.Event) otf2.Event {
	own := *e
	own.Values, own.Attributes = append([]otf2.Value(nil), e.Values...), slices.Clone(e.Attributes)
	return own
}

func wantEvents(t *testing.T, got, want []otf2.Event) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if !reflect.DeepEqual(got[i], want[i]) {
			t.Fatalf("event %d is %+v, want %+v", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("read %d events, want %d", len(got), len(want))
	}
}

// everyKind builds a trace whose rank 0 has random events of each kind but calling contexts.
func everyKind(rounds int) *otf2test.Builder {
	random := rand.New(rand.NewPCG(1, 2))
	number := func() uint64 { return random.Uint64() >> (1 + random.IntN(64)) }
	b := otf2test.New(3)
	b.Strings = []string{"one", "two"}
	b.Attributes = []otf2.AttributeType{{Name: "weight", Type: otf2.TypeDouble}, {Name: "note", Type: otf2.TypeString}}
	b.Parameters = []otf2.Parameter{{Name: "size"}}
	pair, region, metric := b.Comm(2, 0), b.Region("work"), b.Counter("cycles", "", 0)
	window, at := b.Window(pair), otf2.Time(1)
	for i := range rounds * 256 {
		fields := strings.Fields(printedKinds[otf2.Kind(i)])
		if len(fields) == 0 || strings.HasPrefix(fields[0], "CALLING") || strings.HasPrefix(fields[0], "IO_") {
			continue
		}
		at += random.Int64N(3)
		e := otf2.Event{Time: at, Kind: otf2.Kind(i)}
		values := map[string]any{
			"Region": region, "Op": otf2.Gather, "Comm": pair, "Window": window, "Group": 1, "Peer": random.IntN(2),
			"Text": 1, "Stop": at + 5, "Int": -int64(number()), "Tag": number() >> 33, "Order": number() >> 33,
			"Count": number() >> 33, "ID": number() >> 33, "Bytes": number(), "Received": number(), "Param": 0,
		}
		for _, name := range fields[1:] {
			switch field := reflect.ValueOf(&e).Elem().FieldByName(name); name {
			case "Values":
				e.Metric, e.Values = metric, []otf2.Value{{Type: otf2.TypeUint64, Bits: number()}}
			case "Arguments":
				e.Values = slices.Repeat([]otf2.Value{{Type: otf2.TypeString, Bits: 1}}, 200)
			default:
				field.Set(reflect.ValueOf(values[name]).Convert(field.Type()))
			}
		}
		if random.IntN(8) == 0 {
			e.Attributes = []otf2.Attribute{
				{0, otf2.Value{Type: otf2.TypeDouble, Bits: 0x4004 << 48}}, {1, otf2.Value{Type: otf2.TypeString}},
			}
		}
		b.Rank(0).Events = append(b.Rank(0).Events, e)
	}
	return b
}

func TestEveryKindIsWrittenAndReadBack(t *testing.T) {
	b := everyKind(20)
	trace := b.Open(t)
	wantEvents(t, events(trace.Read(0)), b.Rank(0).Events)
	agreeWithPrint(t, trace)
}

func TestOtf2PrintAcceptsSeveralChunks(t *testing.T) {
	anchor, err := otf2test.Generate(t.TempDir(), otf2test.Shape{Ranks: 1, Events: 130_000, Counters: true})
	if err != nil {
		t.Fatal(err)
	}
	trace := open(t, anchor)
	if trace.Size(0) < 1<<20 {
		t.Fatalf("%d bytes fit into one chunk", trace.Size(0))
	}
	agreeWithPrint(t, trace)
}

func TestCorpusSurvivesRewriting(t *testing.T) {
	for _, anchor := range corpus(t) {
		original, copied := open(t, anchor), filepath.Join(t.TempDir(), "any name.otf2")
		for id, location := range original.Locations {
			w := otf2.NewWriter(copied, location.Number)
			for e := range original.Read(otf2.LocationID(id)).All() {
				w.Write(e)
			}
			if err := w.Flush(); err != nil {
				t.Fatal(err)
			}
		}
		if err := otf2.WriteDefinitions(copied, &original.Definitions, nil); err != nil {
			t.Fatal(anchor, err)
		}
		trace := open(t, filepath.Dir(copied))
		got, want := trace.Definitions, original.Definitions
		got.Strings, got.Topologies = want.Strings, want.Topologies
		for i := range want.Regions {
			got.Regions[i].Canonical = want.Regions[i].Canonical
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the definitions changed", anchor)
		}
		for id := range otf2.LocationID(len(trace.Locations)) {
			wantEvents(t, events(trace.Read(id)), events(original.Read(id)))
		}
	}
}

func TestEventsWithLocalIDsGetTheirDefinitionsLater(t *testing.T) {
	b := otf2test.New(2)
	first, second, pair := b.Region("first"), b.Region("second"), b.Comm(1, 0)
	b.Clock = otf2.Clock{TicksPerSecond: 1000, End: 5000, Date: time.Unix(1e9, 0)}
	anchor := filepath.Join(t.TempDir(), "traces.otf2")
	w := otf2.NewWriter(anchor, 1)
	w.Enter(1000, 0)
	w.Write(&otf2.Event{Time: 1500, Kind: otf2.MpiSend, Peer: 1})
	mappings := []otf2.Mapping{1: {
		Regions: []otf2.RegionID{second, first}, Comms: []otf2.CommID{pair},
		Offsets: []otf2.ClockOffset{{Time: 1000, Offset: -10}, {Time: 2000, Offset: 10}, {Time: 3000, Offset: 10}},
	}}
	want := []otf2.Event{
		{Time: 990, Kind: otf2.Enter, Region: second},
		{Time: 1500, Kind: otf2.MpiSend, Comm: pair, Peer: 1},
	}
	for range 2 { // What was flushed is a whole trace, and the writer goes on.
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		if err := otf2.WriteDefinitions(anchor, &b.Definitions, mappings); err != nil {
			t.Fatal(err)
		}
		trace := open(t, anchor)
		wantEvents(t, events(trace.Read(1)), want)
		agreeWithPrint(t, trace)
		if trace.Size(1) != w.Size() || trace.Clock != b.Clock {
			t.Errorf("%d bytes with %v, want %d with %v", trace.Size(1), trace.Clock, w.Size(), b.Clock)
		}
		w.Leave(4000, 0)
		w.Enter(3000, 1)
		want = append(want, otf2.Event{Time: 4010, Kind: otf2.Leave, Region: second},
			otf2.Event{Time: 4010, Kind: otf2.Enter, Region: first})
	}
}

func TestDefinitionsMayExceedAChunk(t *testing.T) {
	b := otf2test.New(1)
	for _, letter := range "abc" {
		b.Rank(0).Call(strings.Repeat(string(letter), 300_000), 1, 1)
	}
	trace := b.Open(t)
	if len(trace.Regions) != 3 || trace.Regions[2].Name != b.Regions[2].Name || trace.Damage != nil {
		t.Errorf("read %d regions: %v", len(trace.Regions), trace.Damage)
	}
	otf2Print(t, trace)
}

func BenchmarkWrite(b *testing.B) {
	w := otf2.NewWriter(filepath.Join(b.TempDir(), "traces.otf2"), 0)
	for at := otf2.Time(0); b.Loop(); at++ {
		w.Enter(at, otf2.RegionID(at&255))
	}
	if err := w.Flush(); err != nil {
		b.Fatal(err)
	}
}

func TestEventsKeepTheirGroupsWhenTheWriterAddsOne(t *testing.T) {
	b := otf2test.New(2)
	b.Team(0, 0, 1)
	b.Rank(0).Add(1, otf2.RmaGroupSync, otf2.Detail{Window: b.Window(otf2test.World), Group: b.Group(1)})
	trace := b.Open(t)
	if got := trace.Groups[trace.Read(0).Next().Group].Members; !slices.Equal(got, trace.Processes[1].Locations) {
		t.Errorf("the group has %v, want rank 1", got)
	}
	agreeWithPrint(t, trace)
}
