package behaviour

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/load"
	"cubist/cube/remap"
	"cubist/cube/synth"
)

// run has a main that calls f0, f1 and so on, and takes no time of its own.
func run(functions, ranks, threads int, seconds func(function, location int) float64) *cube.Experiment {
	var names []string
	cells := make([]float64, ranks*threads)
	for f := range functions {
		names = append(names, fmt.Sprint("f", f))
		for location := range ranks * threads {
			cells = append(cells, seconds(f, location))
		}
	}
	e := cubetest.New("main("+strings.Join(names, " ")+")", ranks, threads)
	cubetest.AddMetric(e, "", "time", cells...)
	return e
}

func find(t *testing.T, e *cube.Experiment, members func(*cube.System) *Members) *Grouping {
	t.Helper()
	g, err := Find(e, Question{Members: members(&e.System), Metrics: e.Metrics.Whole(e.Metrics.Find("time"))})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func titles(g *Grouping) (titles []string) {
	for _, group := range g.Groups {
		titles = append(titles, group.Title)
	}
	return titles
}

// Each planted group but the first spends 5 to 30% more, in a function of its own or in one for all. Some have only
// one member. Every value has 1% noise.
func TestPlantedGroupsAreFound(t *testing.T) {
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 1))
		groups, functions, ranks := 1+r.IntN(MostGroups), 8+r.IntN(70), 30+r.IntN(200)
		planted, crowds := make([]int, ranks), 1+r.IntN(groups)
		for rank := range planted {
			planted[rank] = r.IntN(crowds)
		}
		for group, rank := range r.Perm(ranks)[:groups] {
			planted[rank] = group
		}
		usual, total := make([]float64, functions), 0.0
		for f := range usual {
			usual[f] = math.Exp(r.NormFloat64())
			total += usual[f]
		}
		where, inLine, extra := r.Perm(functions), seed%3 == 0, total*(0.05+0.25*r.Float64())
		e := run(functions, ranks, 1, func(f, rank int) float64 {
			seconds := usual[f] * (1 + 0.01*r.NormFloat64())
			if inLine && f == where[0] {
				seconds += extra * float64(planted[rank])
			} else if !inLine && planted[rank] > 0 && f == where[planted[rank]] {
				seconds += extra
			}
			return seconds
		})
		g := find(t, e, Ranks)
		pairs := map[[2]int]bool{}
		for rank, group := range g.GroupOf {
			pairs[[2]int{planted[rank], int(group)}] = true
		}
		if len(g.Groups) != groups || len(pairs) != groups {
			t.Errorf("seed %d: planted %d groups, found %d that pair up with them in %d ways", seed, groups, len(g.Groups), len(pairs))
		}
	}
}

func TestNoiseMakesNoGroups(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 2))
		noise := 0.03 * float64(seed%4) / 3
		e := run(10+r.IntN(20), 20+r.IntN(200), 1, func(f, _ int) float64 { return (1 + noise*r.NormFloat64()) / float64(f+1) })
		if g := find(t, e, Ranks); len(g.Groups) != 1 {
			t.Errorf("seed %d: %q", seed, titles(g))
		}
	}
}

func TestALoneRankIsNamedWithItsSmallFunction(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	e := run(100, 3000, 1, func(f, rank int) float64 {
		if f == 99 && rank == 1234 {
			return 4
		}
		return (1 + 0.02*r.NormFloat64()) * (1 - float64(f)/99)
	})
	g := find(t, e, Ranks)
	if want := []string{"ranks 0–1233, 1235–2999", "rank 1234"}; !slices.Equal(titles(g), want) {
		t.Fatalf("got %q", titles(g))
	}
	if got, want := g.Groups[1].Traits, []Trait{{Region: 100, Mean: 4}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAWideSpreadIsCutIntoBandsAndANarrowOneIsNot(t *testing.T) {
	sloped := func(rise float64) *Grouping {
		return find(t, run(1, 500, 1, func(_, rank int) float64 { return 1 + rise*float64(rank)/500 }), Ranks)
	}
	if g := sloped(0.1); len(g.Groups) != 1 || g.Summary() != "500 ranks in one group, about 5% apart" {
		t.Errorf("%s: %q", g.Summary(), titles(g))
	}
	g := sloped(0.6)
	if len(g.Groups) < 2 || slices.ContainsFunc(g.Groups, func(g Group) bool { return len(g.Members) > 1 }) {
		t.Errorf("got %q", titles(g))
	}
}

func TestThreadsAreGroupedAcrossRanks(t *testing.T) {
	e := run(2, 6, 4, func(f, location int) float64 {
		switch {
		case location >= 16:
			return 9
		case location%4 == 0:
			return 3 * float64(f)
		}
		return 1
	})
	g := find(t, e, Threads)
	want := []string{"threads 1–3 of ranks 0–3", "all threads of ranks 4–5", "thread 0 of ranks 0–3"}
	if !slices.Equal(titles(g), want) || g.Groups[1].Hosts != "node 2" || g.Groups[0].Hosts != "" {
		t.Errorf("got %+v", g.Groups)
	}
	g = find(t, e, Ranks)
	if got := g.Groups[1]; got.Title != "ranks 4–5" || got.Mean != 72 || !slices.Equal(got.Locations, arrow.Span(16, 24)) {
		t.Errorf("got %+v", got)
	}
}

func TestLongListsAreShortened(t *testing.T) {
	for want, numbers := range map[string]arrow.Set{
		"ranks 1, 5, …, 21":           arrow.SetOf(1, 5, 9, 13, 17, 21),
		"ranks 0–1, 4–5, …, 16–17":    arrow.SetOf(0, 1, 4, 5, 8, 9, 12, 13, 16, 17),
		"ranks 0, 2, 4, 6 and 3 more": arrow.SetOf(0, 2, 4, 6, 9, 10, 20),
	} {
		if got := listed("rank", numbers); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestComponentsAgreeWithAFactorizationOfTheWholeTable(t *testing.T) {
	const ranks, functions = 40, 5
	r, table := rand.New(rand.NewPCG(4, 4)), mat.NewDense(ranks, functions, nil)
	table.Apply(func(_, f int, _ float64) float64 { return 10 + float64(f+1)*r.NormFloat64() }, table)
	g := find(t, run(functions, ranks, 1, func(f, rank int) float64 { return table.At(rank, f) }), Ranks)
	var pc stat.PC
	var vectors mat.Dense
	pc.PrincipalComponents(table, nil)
	pc.VectorsTo(&vectors)
	variances, total := pc.VarsTo(nil), 0.0
	for _, v := range variances {
		total += v
	}
	for i, c := range g.Components {
		top := c.Loadings[0]
		if math.Abs(c.Share-variances[i]/total) > 1e-12 || math.Abs(stat.Variance(c.Scores, nil)-variances[i]) > 1e-9 ||
			math.Abs(top.Weight-math.Abs(vectors.At(int(top.Region)-1, i))) > 1e-9 {
			t.Errorf("component %d has the share %v and the loadings %v", i, c.Share, c.Loadings)
		}
	}
}

func TestCorrelationLeavesOutUndefinedPairs(t *testing.T) {
	nan := math.NaN()
	fit := Correlate([]float64{1, 2, nan, 3, 4, 9}, []float64{1, 3, 7, 2, 4, nan})
	if math.Abs(fit.Correlation-0.8)+math.Abs(fit.Slope-0.8)+math.Abs(fit.Intercept-0.5) > 1e-12 || fit.Pairs != 4 {
		t.Errorf("got %+v", fit)
	}
	if fit = Correlate([]float64{1, 2}, []float64{5, 5}); !math.IsNaN(fit.Correlation) {
		t.Errorf("a constant has %+v", fit)
	}
}

func TestOddValues(t *testing.T) {
	for _, odd := range []float64{math.NaN(), math.Inf(1), 1e300, -1e300, 5e-324} {
		g := find(t, run(2, 5, 1, func(f, rank int) float64 { return []float64{odd, 1}[min(1, f+rank)] }), Ranks)
		if want := []string{"ranks 1–4", "rank 0"}; !slices.Equal(titles(g), want) {
			t.Errorf("%v gives %q", odd, titles(g))
		}
	}
	e := run(2, 5, 1, func(_, _ int) float64 { return 0 })
	if _, err := (Request{}).Answer(e); !errors.Is(err, ErrNothing) {
		t.Errorf("zeros give %v", err)
	}
}

func measured(t *testing.T, elements ...string) *cube.Experiment {
	t.Helper()
	stored, err := load.Open(cubetest.Corpus(t, elements...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stored.Close() })
	e, err := remap.Apply(stored)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestMeasuredRuns(t *testing.T) {
	e := measured(t, "measured", "heat-skewed")
	report, err := Request{Metric: "comp"}.Answer(e)
	if err != nil {
		t.Fatal(err)
	}
	if last := report.Groups[len(report.Groups)-1]; len(report.Groups) != 2 || last.Ranks != "1" || last.Traits[0].Region != "sweep" {
		t.Errorf("got %+v", report)
	}
	if _, err := (Request{Metric: "max_time"}).Answer(e); !errors.Is(err, ErrNotAdditive) {
		t.Errorf("a maximum gives %v", err)
	}
}

func BenchmarkFind(b *testing.B) {
	e := synth.Shapes[0].Experiment()
	for _, members := range []*Members{Ranks(&e.System), Threads(&e.System)} {
		b.Run(members.Noun(), func(b *testing.B) {
			for b.Loop() {
				e := synth.Shapes[0].Experiment() // whose answers are not cached
				if _, err := Find(e, Question{Members: members, Metrics: e.Metrics.Whole(e.Metrics.Find("time"))}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
