package synth

import (
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"

	"cubist/arrow"
	"cubist/cube"
)

// byLocation returns a metric's inclusive values in the call path at the end of a chain of regions.
func byLocation(t *testing.T, e *cube.Experiment, metric string, chain ...string) []float64 {
	t.Helper()
	call := cube.ID(0)
	for _, name := range chain {
		call += cube.ID(slices.IndexFunc(e.Calls.Region[call:e.Calls.End[call]], func(region cube.ID) bool {
			return strings.HasPrefix(e.Regions[region].Name, name)
		}))
	}
	selection := e.Select(e.Metrics.Whole(e.Metrics.Find(metric)))
	selection.Calls = []arrow.Term{e.Calls.Term(call, true)}
	series, err := e.ByLocation(selection)
	if err != nil {
		t.Fatal(err)
	}
	return series.Numbers()
}

func TestDemoPointsIntoItsSource(t *testing.T) {
	e := Demo()
	line := func(file string, n int) string {
		text, err := fs.ReadFile(DemoSources, file)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(string(text), "\n")[n-1]
	}
	for _, r := range e.Regions {
		if r.Paradigm == "compiler" && (!strings.Contains(line(r.File, r.Begin), r.Name) || line(r.File, r.End) != "}") {
			t.Errorf("%s is not at %s:%d-%d", r.Name, r.File, r.Begin, r.End)
		}
	}
	for call, site := range e.Calls.Sites {
		if name := e.Regions[e.Calls.Region[call]].Name; !strings.Contains(line(site.File, site.Line), name) {
			t.Errorf("%s is not called at %s:%d", name, site.File, site.Line)
		}
	}
}

func TestDemoIsConsistent(t *testing.T) {
	e := Demo()
	times := byLocation(t, e, "time")
	if !slices.Equal(times, byLocation(t, Demo(), "time")) {
		t.Error("two demos differ")
	}
	for rank := range demoRanks {
		if math.Abs(times[master(rank)]-times[0]) > 1e-9 {
			t.Errorf("rank %d runs for %g s, and rank 0 for %g s", rank, times[master(rank)], times[0])
		}
	}
	sent, received := byLocation(t, e, "bytes_sent"), byLocation(t, e, "bytes_received")
	if s, r := arrow.Sum.Fold(sent), arrow.Sum.Fold(received); s != r || s == 0 {
		t.Errorf("%g bytes are sent and %g received", s, r)
	}
}

func TestDemoWaitsMatchTheirCauses(t *testing.T) {
	e := Demo()
	slow, smoky := master(slowNode*demoRanksPerNode), master(20)
	if waits := byLocation(t, e, "time", "dot_product", "MPI_Allreduce"); waits[slow] > waits[smoky]/2 {
		t.Errorf("the slow node waits %g s in the solver, and another %g s", waits[slow], waits[smoky])
	}
	if waits := byLocation(t, e, "time", "migrate_particles", "MPI_Waitall"); waits[smoky] > waits[master(4)]/10 {
		t.Errorf("the smoke's source waits %g s for particles, and its neighbour %g s", waits[smoky], waits[master(4)])
	}
	if waits := byLocation(t, e, "time", "push_particles", "!$omp implicit"); waits[smoky+3] > waits[smoky]/10 {
		t.Errorf("the last thread waits %g s, and the first %g s", waits[smoky+3], waits[smoky])
	}
}

func BenchmarkDemo(b *testing.B) {
	for b.Loop() {
		Demo()
	}
}
