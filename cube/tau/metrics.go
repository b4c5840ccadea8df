package tau

import (
	"fmt"
	"slices"
	"strings"

	"cubist/cube"
)

// Kinds of metric, in the order in which they may become time.
const (
	defaultClock = iota
	wallClock
	otherClock
	counter
)

func clockRank(metric string) int {
	name := strings.ToUpper(metric)
	has := func(word string) bool { return strings.Contains(name, word) }
	switch {
	case name == "TIME":
		return defaultClock
	case !has("TIME") || has(":"): // as in the native event "rapl:::TIME_WINDOW"
		return counter
	case slices.ContainsFunc([]string{"CPU", "VIRTUAL", "USER", "GPU"}, has):
		return otherClock
	}
	return wallClock
}

// A metricTable adds metrics to an experiment.
type metricTable struct {
	e     *cube.Experiment
	taken map[string]bool
}

// add gives a metric its values, and a unique name that an expression can refer to.
func (t *metricTable) add(m cube.Metric, values *cube.Sparse) {
	base := strings.Join(strings.FieldsFunc(m.Name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_'
	}), "_")
	m.Name = base
	for n := 2; t.taken[m.Name] || m.Name == ""; n++ {
		m.Name = fmt.Sprint(base, "_", n)
	}
	stored := values.Stored(&t.e.Calls, len(t.e.System.Locations))
	m.Type, m.Kind, m.Values = cube.Exclusive, stored.Kind, stored
	t.taken[m.Name], t.e.Metrics.List = true, append(t.e.Metrics.List, &m)
}

// collect returns one number of the shares of each thread's m-th sheet: of its timers, or of its samples.
func collect(threads []thread, m int, kind *cube.Kind, sampled bool, number func(share) float64) *cube.Sparse {
	values := cube.NewSparse(kind)
	for location, t := range threads {
		for _, s := range t.shares[m] {
			if (s.sampled != nil) == sampled {
				values.Add(s.call, cube.ID(location), number(s))
			}
		}
	}
	return values
}

// addTimers adds what the timers measured. A call tree is complete if every callee is below its caller.
func (t *metricTable) addTimers(threads []thread, metrics []string, complete bool) {
	calls := func(s share) float64 { return s.calls }
	sampled := slices.ContainsFunc(t.e.Regions, func(r cube.Region) bool { return r.Paradigm == "sampling" })
	t.add(cube.Metric{Name: "visits", Title: "Visits", Unit: "occ", Description: "Number of calls"},
		collect(threads, 0, cube.Int, false, calls))
	if sampled {
		t.add(cube.Metric{Name: "hits", Title: "Samples", Unit: "occ", Description: "Number of samples"},
			collect(threads, 0, cube.Int, true, calls))
	}
	for i, name := range metrics {
		m := cube.Metric{Name: name, Title: tidy(name), Unit: "occ", Description: "TAU's metric " + tidy(name)}
		kind, divisor := cube.Int, 1.0
		if clockRank(name) != counter {
			if kind, divisor, m.Unit = cube.Float, 1e6, "sec"; i == 0 {
				m.Name, m.Title = "time", "Time"
			}
		}
		exclusive := func(s share) float64 { return s.exclusive / divisor }
		t.add(m, collect(threads, i, kind, false, exclusive))
		if sampled {
			t.add(cube.Metric{
				Name: "sampled_" + m.Name, Title: m.Title + ", sampled", Unit: m.Unit,
				Description: "What sampling found inside the timers. It overlaps their values.",
			}, collect(threads, i, kind, true, exclusive))
		}
		if !complete {
			t.add(cube.Metric{
				Name: "max_inclusive_" + m.Name, Title: m.Title + " with callees, maximum", Unit: m.Unit,
				Description: "TAU's inclusive value, which this profile's call paths cannot give. " +
					"Of several threads or timers it is the largest.",
			}, collect(threads, i, cube.Maximum, false, func(s share) float64 { return s.inclusive / divisor }))
		}
	}
}
