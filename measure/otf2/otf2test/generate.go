package otf2test

import (
	"math"
	"path/filepath"
	"slices"

	"cubist/measure/otf2"
)

// A Shape describes the trace of a simulated stencil code, in which a patch of extra work wanders across the ranks.
type Shape struct {
	Ranks       int
	Events      int     // About so many in all.
	Collectives bool    // Each step has three collectives. Otherwise every tenth has one.
	Counters    bool    // Each sweep records a running total and a level.
	Drift       float64 // How much faster the clock of each rank runs than that of the one before. No offsets make up for it.
}

// Shapes are the traces that benchmarks use.
var Shapes = map[string]Shape{
	"long":       {Ranks: 8, Events: 100_000_000, Counters: true},
	"many":       {Ranks: 16_384, Events: 100_000_000},
	"collective": {Ranks: 256, Events: 20_000_000, Collectives: true},
	"pair":       {Ranks: 2, Events: 8_400_000},
}

// Rare is a region that a generated trace visits once, for 40 ns, on its last rank.
const Rare = "recover_from_underflow"

// Times are in nanoseconds.
const (
	call, latency = 100, 1_500
	sweepTime     = 60_000
	rowsPerSweep  = 8
	exchangeTime  = 10 * call // From the end of the sweep until the wait begins.
	startTime     = 200_000
	openWriters   = 512
)

// Generate writes a trace into a directory, and gives its anchor. The same shape always gives the same events.
func Generate(dir string, shape Shape) (string, error) {
	anchor := filepath.Join(dir, "traces"+otf2.Extension)
	s := &stencil{Shape: shape, Builder: New(shape.Ranks)}
	s.Clock.TicksPerSecond = 1e9
	perStep := 22 + 2*rowsPerSweep
	if shape.Collectives {
		perStep += 12
	}
	if shape.Counters {
		s.flops, s.memory = s.Counter("PAPI_FP_OPS", "", 0), s.Counter("heap", "bytes", otf2.Absolute|otf2.UntilNext)
		perStep += 3
	}
	s.steps = max(1, shape.Events/shape.Ranks/perStep)
	// The buffers of all ranks would be too much, so the run is simulated once for each batch of them.
	for batch := range slices.Chunk(s.tracks, openWriters) {
		if err := s.write(anchor, batch); err != nil {
			return "", err
		}
	}
	return anchor, otf2.WriteDefinitions(anchor, &s.Definitions, nil)
}

type stencil struct {
	Shape
	*Builder
	steps         int
	flops, memory otf2.MetricID

	now, swept []otf2.Time // For each rank: how far it is, and when its sweep ended.
	batch      []*Track
}

func (s *stencil) write(anchor string, batch []*Track) error {
	writers := make([]*otf2.Writer, len(batch))
	for i, t := range batch {
		writers[i] = otf2.NewWriter(anchor, uint64(t.ID))
		t.Enter("main", 0).Call("MPI_Init", call, startTime/2).Call("read_mesh", startTime/2, startTime)
		t.Enter("solve", startTime)
	}
	drain := func() {
		for i, t := range batch {
			for j := range t.Events {
				t.Events[j].Time += otf2.Time(s.Drift * float64(t.ID) * float64(t.Events[j].Time))
				writers[i].Write(&t.Events[j])
			}
			t.Events = t.Events[:0]
		}
	}
	s.batch, s.now, s.swept = batch, slices.Repeat([]otf2.Time{startTime}, s.Ranks), make([]otf2.Time, s.Ranks)
	for step := range s.steps {
		s.step(step)
		drain()
	}
	s.Clock.End = slices.Max(s.now) + 3*latency
	for _, t := range batch {
		t.Leave(s.now[t.ID]).Call("MPI_Finalize", s.now[t.ID]+call, s.Clock.End-call).Leave(s.Clock.End)
	}
	drain()
	for i, t := range batch {
		s.Locations[t.ID].Events, t.Events = writers[i].Events(), nil
		if err := writers[i].Flush(); err != nil {
			return err
		}
	}
	return nil
}

func (s *stencil) step(step int) {
	for rank := range s.swept {
		s.swept[rank] = s.now[rank] + s.work(rank, step)
	}
	for _, t := range s.batch {
		s.sweep(t, step)
		s.exchange(t)
	}
	for rank := range s.now {
		s.now[rank] = s.exchanged(rank) + 2*call
	}
	if s.Collectives || step%10 == 9 {
		s.collective(otf2.Allreduce)
	}
	if s.Collectives {
		s.collective(otf2.Bcast)
		s.collective([]otf2.Op{otf2.Reduce, otf2.Barrier}[step%2])
	}
}

// work is the length of a sweep: some noise, and up to twice as much within the patch.
func (s *stencil) work(rank, step int) otf2.Time {
	noise := (uint64(rank)<<32 + uint64(step) + 1) * 0x9E3779B97F4A7C15
	noise = (noise ^ noise>>29) * 0xBF58476D1CE4E5B9
	distance := math.Abs((float64(rank)+0.5)/float64(s.Ranks) - float64(step)/float64(s.steps))
	return otf2.Time(sweepTime * (1 + float64(noise>>54)/8192 + max(0, 1-5*distance)))
}

func (s *stencil) sweep(t *Track, step int) {
	from, to := s.now[t.ID], s.swept[t.ID]
	row := (to - from) / (rowsPerSweep + 1)
	if s.Counters {
		t.Count(s.memory, from, uint64(1<<28+step*1024/s.steps%256<<20)).Count(s.flops, from, uint64(step)*1e5)
	}
	t.Enter("sweep", from)
	for i := range otf2.Time(rowsPerSweep) {
		t.Call("relax_row", from+i*row+call, from+(i+1)*row)
	}
	if step == s.steps/3 && int(t.ID) == s.Ranks-1 {
		t.Call(Rare, to-2*call, to-2*call+40)
	}
	if s.Counters {
		t.Count(s.flops, to, uint64(step+1)*1e5)
	}
	t.Leave(to)
}

func (s *stencil) neighbours(rank int) (left, right int) {
	return (rank + s.Ranks - 1) % s.Ranks, (rank + 1) % s.Ranks
}

// exchanged is when a rank has both halos.
func (s *stencil) exchanged(rank int) otf2.Time {
	left, right := s.neighbours(rank)
	return max(s.swept[rank]+call, s.swept[left]+latency, s.swept[right]+latency) + exchangeTime
}

func (s *stencil) exchange(t *Track) {
	at, done := s.swept[t.ID], s.exchanged(int(t.ID))
	left, right := s.neighbours(int(t.ID))
	t.Enter("exchange_halo", at+call/2)
	t.Wait(at+exchangeTime, done,
		t.Irecv(left, at+call, at+2*call, Tag(1), Bytes(8192)),
		t.Irecv(right, at+3*call, at+4*call, Tag(2), Bytes(512)),
		t.Isend(right, at+5*call, at+6*call, Tag(1), Bytes(8192)),
		t.Isend(left, at+7*call, at+8*call, Tag(2), Bytes(512)))
	t.Leave(done + call)
}

func (s *stencil) collective(op otf2.Op) {
	latest, root := slices.Max(s.now), s.now[0]
	end := func(rank int) otf2.Time {
		switch {
		case op == otf2.Bcast:
			return max(s.now[rank], root) + latency
		case op == otf2.Reduce && rank != 0:
			return s.now[rank] + call
		default:
			return latest + latency + otf2.Time(rank%4)*call
		}
	}
	for _, t := range s.batch {
		t.Collective(op, s.now[t.ID], end(int(t.ID)))
	}
	for rank := range s.now {
		s.now[rank] = end(rank) + call
	}
}
