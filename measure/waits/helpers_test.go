package waits

import (
	"math"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cells"
	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

// A cell is a metric in a chain of regions, such as "main/work", on a location.
type cell struct {
	metric, path string
	location     int
}

// results has the values of a report that are not zero.
type results map[cell]float64

func analyze(t testing.TB, trace *otf2.Trace, options Options) (*Report, results) {
	t.Helper()
	report, err := Analyze(t.Context(), trace, options)
	if err != nil {
		t.Fatal(err)
	}
	if err := report.Evidence.Check(len(trace.Locations), int(report.Calls.Len())); err != nil {
		t.Fatal(err)
	}
	return report, resultsOf(t, report)
}

func resultsOf(t testing.TB, report *Report) results {
	found, paths := results{}, make([]string, report.Calls.Len())
	for call, parent := range report.Calls.Parent {
		if paths[call] = report.Regions[report.Calls.Region[call]].Name; parent != cube.None {
			paths[call] = paths[parent] + "/" + paths[call]
		}
	}
	scratch := make([]float64, len(report.System.Locations))
	for _, m := range report.Metrics.List {
		read := cells.Of(m.Values, m.Kind)
		for call, path := range paths {
			row, err := read(report.Calls.Slot(cube.ID(call), false), 0, scratch)
			if err != nil {
				t.Fatal(err)
			}
			for location, value := range row {
				if value != 0 {
					found[cell{m.Name, path, location}] += value
				}
			}
		}
	}
	return found
}

// analyzeBuilt also checks that the number of partitions makes no difference.
func analyzeBuilt(t *testing.T, b *otf2test.Builder) (*Report, results) {
	t.Helper()
	trace := b.Open(t)
	report, found := analyze(t, trace, Options{Partitions: 1})
	for _, partitions := range []int{2, 3} {
		_, again := analyze(t, trace, Options{Partitions: partitions})
		again.mustEqual(t, found, func(string) bool { return true })
	}
	return report, found
}

func (r results) total(metric string) (sum float64) {
	for c, value := range r {
		if c.metric == metric {
			sum += value
		}
	}
	return sum
}

func (r results) mustEqual(t *testing.T, want results, compared func(metric string) bool) {
	t.Helper()
	for _, side := range []results{r, want} {
		for c := range side {
			if compared(c.metric) && !(math.Abs(r[c]-want[c]) <= 1e-9*math.Abs(want[c])+1e-9) {
				t.Fatalf("%v is %v, want %v", c, r[c], want[c])
			}
		}
	}
}

// want checks all cells of the metrics that are named. A value of 0 says that there is none.
func (r results) want(t *testing.T, want results) {
	t.Helper()
	named := map[string]bool{}
	for c := range want {
		named[c.metric] = true
	}
	r.mustEqual(t, want, func(metric string) bool { return named[metric] })
}

func wantRemarks(t *testing.T, report *Report, parts ...string) {
	t.Helper()
	all := strings.Join(report.Evidence.Remarks, "\n")
	for _, part := range parts {
		if !strings.Contains(all, part) {
			t.Errorf("the remarks lack %q:\n%s", part, all)
		}
	}
	if len(parts) == 0 && all != "" {
		t.Errorf("there are remarks:\n%s", all)
	}
}
