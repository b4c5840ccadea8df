package timeline_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
	"cubist/measure/timeline"
	"cubist/measure/waits/clock"
)

func index(tb testing.TB, trace *otf2.Trace, clocks ...clock.Clock) (*timeline.Index, *timeline.Whole) {
	tb.Helper()
	x := timeline.New(trace, clocks)
	whole, err := x.Finish(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	return x, whole
}

// A model is the plain list of a random program's visits, which the index is held against.
type model struct {
	*timeline.Index
	*rand.Rand
	visits []visit // in the order of their start
	end    otf2.Time
}

type visit struct {
	region, level int
	from, to      otf2.Time
	recursive     bool
}

var modelRegions = []string{"solve", "sweep", "MPI_Send", "MPI_Barrier", "!$omp barrier", "MPI_File_write"}

// forModels has bursts of short calls between long ones, so that every level of the index is both taken and opened.
func forModels(t *testing.T, test func(t *testing.T, m *model)) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m, b := &model{Rand: rand.New(rand.NewPCG(seed, 1))}, otf2test.New(1)
			var correction clock.Clock
			if seed%2 == 1 {
				correction = clock.Clock{{Time: 500}, {Time: 9000, Shift: 70}, {Time: 90_000, Shift: 3}, {Time: 200_000, Shift: 900}}
			}
			for _, name := range modelRegions {
				b.Region(name)
			}
			var open []int
			for n, now := 0, otf2.Time(0); n < 30<<(2*seed) || len(open) > 0; n++ {
				if now += 1 + m.Int64N(3); m.IntN(300) == 0 {
					now += m.Int64N(5000)
				}
				if m.end = correction.At(now); len(open) > 0 && (n >= 30<<(2*seed) || m.IntN(6) < len(open)-int(seed%3)) {
					m.visits[open[len(open)-1]].to, open = m.end, open[:len(open)-1]
					b.Rank(0).Leave(now)
					continue
				}
				region := m.IntN(len(modelRegions))
				recursive := slices.ContainsFunc(open, func(i int) bool { return m.visits[i].region == region })
				m.visits, open = append(m.visits, visit{region, len(open) + 1, m.end, 0, recursive}), append(open, len(m.visits))
				b.Rank(0).Enter(modelRegions[region], now)
			}
			m.Index, _ = index(t, b.Open(t), correction)
			test(t, m)
		})
	}
}

// interval is of any order of magnitude.
func (m *model) interval() (from, to otf2.Time) {
	length := 1 + otf2.Time(math.Pow(float64(m.end), m.Float64()))
	from = m.Int64N(m.end+length) - length/2
	return from, from + length
}

func (v visit) within(from, to float64) float64 {
	return max(0, min(float64(v.to), to)-max(float64(v.from), from))
}

// regionsAt returns the region at a level, or the innermost, for each tick of an interval. -1 stands for none.
func (m *model) regionsAt(level int, from, to otf2.Time) []int {
	regions := slices.Repeat([]int{-1}, int(to-from))
	for _, v := range m.visits {
		for tick := max(v.from, from); tick < min(v.to, to) && cmp.Or(level, v.level) == v.level; tick++ {
			regions[tick-from] = v.region
		}
	}
	return regions
}

func TestFunctionsOfAnyIntervalAreExact(t *testing.T) {
	forModels(t, func(t *testing.T, m *model) {
		for range 20 {
			from, to := m.interval()
			want, got := make([]timeline.Function, len(modelRegions)), make([]timeline.Function, len(modelRegions))
			for _, region := range m.regionsAt(0, from, to) {
				if region >= 0 {
					want[region].Time++
				}
			}
			for _, v := range m.visits {
				if v.from >= from && v.from < to {
					want[v.region].Visits++
				}
				if !v.recursive {
					want[v.region].Inclusive += otf2.Time(v.within(float64(from), float64(to)))
				}
			}
			functions, _ := m.Functions(t.Context(), timeline.Part{From: from, To: to, Last: 1})
			for _, f := range functions {
				got[f.Region] = timeline.Function{Usage: f.Usage, Inclusive: f.Inclusive}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("from %d to %d:\n got %v\nwant %v", from, to, got, want)
			}
		}
	})
}

// Time may move to a neighbouring column by the blur, but no further. So the running sums enclose each other.
func TestStripsHoldTheTimeOfEachColumn(t *testing.T) {
	forModels(t, func(t *testing.T, m *model) {
		for round := range 12 {
			const columns, levels = 20, 4
			from, to := m.interval()
			width, blur := max(1, (to-from)/columns), round%3
			to = from + width*columns
			window := &timeline.Window{From: float64(from), To: float64(to), Columns: columns, Blur: float64(blur), Narrowest: 3}
			for level, strip := range append([]timeline.Strip{m.Row(0, window)}, m.Stack(0, window, levels)...) {
				margin := otf2.Time(blur) * width
				regions := m.regionsAt(level, from-margin, to+margin)
				for kind := range timeline.Kind(timeline.Kinds) {
					want := []float64{0} // up to each column, from that of the margin on
					for ticks := range slices.Chunk(regions, int(width)) {
						others := func(region int) bool { return region < 0 || m.KindOf(otf2.RegionID(region)) != kind }
						want = append(want, want[len(want)-1]+float64(len(slices.DeleteFunc(slices.Clone(ticks), others)))/float64(width))
					}
					got := 0.0
					for column, cell := range strip.Cells {
						got += float64(cell.Shares[kind])
						const rounding = 1e-3 // of float32 sums
						if least, most := want[column+1]-want[2*blur], want[column+1+2*blur]; got < least-rounding || got > most+rounding {
							t.Fatalf("%+v, level %d: %v has %g up to column %d, not %g to %g", window, level, kind, got, column, least, most)
						}
					}
				}
				if level > 0 {
					m.checkSpans(t, window, level, strip.Spans)
				}
			}
		}
	})
}

func (m *model) checkSpans(t *testing.T, window *timeline.Window, level int, spans []timeline.Span) {
	for _, v := range m.visits {
		left, right := window.X(v.from), window.X(v.to)
		if v.level != level || min(right, float64(window.Columns))-max(left, 0) < window.Narrowest+2*window.Blur+0.01 {
			continue
		}
		near := func(got, want float64) bool {
			return math.Abs(min(max(got, 0), float64(window.Columns))-min(max(want, 0), float64(window.Columns))) <= window.Blur+1e-6
		}
		if !slices.ContainsFunc(spans, func(s timeline.Span) bool {
			return int(s.Region) == v.region && near(s.From, left) && near(s.To, right)
		}) {
			t.Fatalf("%+v: %+v is not among %v", window, v, spans)
		}
	}
}

func TestVisitsAreFoundWithTheirEnds(t *testing.T) {
	forModels(t, func(t *testing.T, m *model) {
		is := func(got timeline.Visit, want visit) bool {
			return got.From == want.from && got.To == want.to && got.Level == want.level && int(got.Region) == want.region
		}
		for range 100 {
			want := m.visits[m.IntN(len(m.visits))]
			if want.from == want.to {
				continue
			}
			if got, _ := m.VisitAt(0, want.from+m.Int64N(want.to-want.from), want.level); !is(got, want) {
				t.Fatalf("got %+v, want %+v", got, want)
			}
			sought, step := make([]bool, len(modelRegions)), 1-2*m.IntN(2)
			sought[want.region] = true
			same := slices.DeleteFunc(slices.Clone(m.visits), func(v visit) bool { return v.region != want.region })
			next := slices.Index(same, want) + step
			got, found, _ := m.Find(t.Context(), sought, timeline.Visit{From: want.from, Level: want.level}, step)
			if exists := next >= 0 && next < len(same); found != exists || found && !is(got, same[next]) {
				t.Fatalf("%d from %+v is %+v, %v", step, want, got, found)
			}
		}
	})
}
