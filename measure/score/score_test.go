package score

import (
	"math"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/load"
	"cubist/measure/filter"
)

func TestScore(t *testing.T) {
	e := cubetest.New("main(tiny slow rare halo(MPI_Send))", 2, 1)
	for i := range e.Regions {
		e.Regions[i].Paradigm = "compiler"
	}
	e.Regions[5].Paradigm, e.Regions[5].Role = "mpi", "point2point"
	cubetest.AddMetric[int64](e, "", "visits", 1, 1, 1e6, 2e6, 1e5, 1e5, 10, 10, 1e5, 0, 1e5, 0)
	cubetest.AddMetric(e, "", "time", 1, 1, 0.01, 0.02, 5, 5, 0, 0, 0.001, 0, 1, 0)
	s, err := Of(e)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []struct {
		name, kind  string
		bytes, cost float64
	}{
		{"tiny", "USR", 72e6, 3e6 * countedCost}, {"MPI_Send", "MPI", 59e5, 1e5 * wrappedCost},
		{"slow", "USR", 48e5, 2e5 * timedCost}, {"halo", "COM", 24e5, 1e5 * timedCost},
		{"rare", "USR", 480, 20 * timedCost}, {"main", "COM", 48, 2 * timedCost},
	} {
		got := s.Rows[i]
		if got.Name != want.name || got.Type != want.kind || got.Bytes != want.bytes ||
			math.Abs(got.Cost-want.cost) > 1e-12 {
			t.Errorf("row %d is %s %s %+v, want %v", i, got.Name, got.Type, got.Amounts, want)
		}
	}
	suggested := s.Suggestion()
	if len(suggested) != 1 || suggested[0].Name != "tiny" {
		t.Fatalf("it suggests %v", suggested)
	}
	f, _ := filter.Parse(filter.Excluding(suggested))
	// The second process is the largest without the filter, and the first with it.
	for f, want := range map[*filter.Filter]float64{nil: 24 * 2100011, f: 24*200011 + 59e5} {
		if got, err := s.LargestProcess(f); got != want || err != nil {
			t.Errorf("the largest process has %v bytes, want %v; %v", got, want, err)
		}
	}
}

func TestEveryProfileWithVisitsHasAScore(t *testing.T) {
	for _, path := range cubetest.Profiles(t) {
		e, err := load.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		s, err := Of(e)
		if err == nil {
			err = s.Print(&out, nil, 0)
		}
		if (err != nil) != (metricNamed(e, "visits") == cube.None) || strings.Contains(out.String(), "NaN") {
			t.Errorf("%s gives %v\n%s", path, err, &out)
		}
		_ = e.Close()
	}
}
