package advice_test

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/advice"
	"cubist/cube/cubetest"
	"cubist/cube/remap"
)

// A sketch is a run that a test writes down. Two of its ranks share a node.
type sketch struct {
	*cube.Experiment
	cells map[string][]float64
}

// constructs gives the role of the words that stand for OpenMP's constructs.
var constructs = map[string]string{
	"parallel": "parallel", "join": "implicit barrier", "critical": "critical", "ordered": "ordered", "single": "single",
	"section": "section", "task": "task",
}

func draw(calls string, ranks, threads int) *sketch {
	s := &sketch{cubetest.New(calls, ranks, threads), map[string][]float64{}}
	for i := range s.Regions {
		if r := &s.Regions[i]; strings.HasPrefix(r.Name, "MPI_") {
			r.Paradigm = "mpi"
		} else if role, ok := constructs[r.Name]; ok {
			r.Name, r.Paradigm, r.Role = "!$omp "+r.Name+" @a.c:1", "openmp", role
		} else if strings.HasPrefix(r.Name, "pthread_") || strings.HasPrefix(r.Name, "hip") {
			r.Paradigm = map[byte]string{'p': "pthread", 'h': "hip"}[r.Name[0]]
		}
	}
	return s.set("time", s.Regions[0].Name, 0).set("visits", s.Regions[0].Name, 1)
}

// call finds a call path by its end, as in "fluid/solve".
func (s *sketch) call(ending string) cube.ID {
	paths := map[cube.ID]string{}
	for call := range s.Calls.Len() {
		paths[call] = paths[s.Calls.Parent[call]] + "/" + s.Regions[s.Calls.Region[call]].MangledName
		if strings.HasSuffix(paths[call], "/"+ending) {
			return call
		}
	}
	panic("no call path ends in " + ending)
}

// set gives a call its own values by location. They repeat if there are fewer than locations.
func (s *sketch) set(metric, call string, values ...float64) *sketch {
	n := len(s.System.Locations)
	if s.cells[metric] == nil {
		s.cells[metric] = make([]float64, n*int(s.Calls.Len()))
	}
	for i := range n {
		s.cells[metric][n*int(s.call(call))+i] = values[i%len(values)]
	}
	return s
}

// time also gives the call one visit wherever it takes any.
func (s *sketch) time(call string, seconds ...float64) *sketch {
	visits := make([]float64, len(seconds))
	for i, v := range seconds {
		visits[i] = min(1, math.Ceil(v))
	}
	return s.set("time", call, seconds...).set("visits", call, visits...)
}

func (s *sketch) visits(call string, n ...float64) *sketch { return s.set("visits", call, n...) }

// waits makes all of a call's time a wait state.
func (s *sketch) waits(metric, call string, seconds ...float64) *sketch {
	return s.time(call, seconds...).set(metric, call, seconds...)
}

func (s *sketch) moves(call string, visits, bytes float64) *sketch {
	return s.visits(call, visits).set("bytes_sent", call, visits*bytes).set("bytes_received", call, visits*bytes)
}

func (s *sketch) with(key, value string) *sketch {
	s.Attrs = append(s.Attrs, cube.Attr{Key: key, Value: value})
	return s
}

func (s *sketch) diagnose(t *testing.T) (*advice.Report, error) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(s.cells)) {
		if name != "visits" && !strings.Contains(name, "bytes") {
			cubetest.AddMetric(s.Experiment, "", name, s.cells[name]...)
			continue
		}
		var counts []int64
		for _, v := range s.cells[name] {
			counts = append(counts, int64(v))
		}
		cubetest.AddMetric(s.Experiment, "", name, counts...)
	}
	e, err := remap.Apply(s.Experiment)
	if err != nil {
		t.Fatal(err)
	}
	return advice.Of(e)
}

func (s *sketch) report(t *testing.T) *advice.Report {
	t.Helper()
	report, err := s.diagnose(t)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

func printed(r *advice.Report) string {
	var out strings.Builder
	_ = r.Print(&out)
	return out.String()
}
