package tau

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cubist/cube"
)

// A thread is the sheets of one location, in the order of the run's metrics.
type thread struct {
	sheets []sheet
	shares [][]share // of each sheet
}

func assemble(sheets []sheet) (*cube.Experiment, error) {
	threads, metrics, err := gather(sheets)
	if err != nil {
		return nil, err
	}
	p := newPaths()
	for i := range threads {
		t := &threads[i]
		for m := range t.sheets {
			t.shares, t.sheets[m].timers = append(t.shares, p.shares(t.sheets[m].timers)), nil
			for _, s := range t.shares[m] {
				s.placed = true
			}
		}
	}
	rows := slices.DeleteFunc(slices.Clone(p.all), func(row *path) bool { return !row.placed })
	if len(rows) == 0 {
		return nil, errors.New("the profile has no timers")
	}
	e := &cube.Experiment{Format: "TAU", Calls: p.callTree(rows), Regions: p.list}
	describeSystem(e, threads)
	table := metricTable{e: e, taken: map[string]bool{}}
	hasPaths := slices.ContainsFunc(rows, func(row *path) bool { return len(row.frames) > 1 })
	table.addTimers(threads, metrics, hasPaths && len(e.Calls.Sites) == 0)
	table.addEvents(threads, p, rows)
	e.Metrics.Tree = cube.NewTree(slices.Repeat([]cube.ID{cube.None}, len(e.Metrics.List)))
	return e, nil
}

// gather sorts sheets into threads, which must all have the same metrics. The best clock comes first among those.
func gather(sheets []sheet) (threads []thread, metrics []string, err error) {
	slices.SortStableFunc(sheets, func(a, b sheet) int {
		if a.place != b.place {
			return a.compare(b.place)
		}
		return cmp.Or(clockRank(a.metric)-clockRank(b.metric), strings.Compare(a.metric, b.metric))
	})
	for len(sheets) > 0 {
		at, own := sheets[0].place, []string{}
		for _, s := range sheets {
			if s.place != at {
				break
			}
			if len(own) > 0 && own[len(own)-1] == s.metric {
				return nil, nil, fmt.Errorf("thread %v has two profiles of %.40q", at, s.metric)
			}
			own = append(own, s.metric)
		}
		if threads == nil {
			metrics = own
		} else if !slices.Equal(own, metrics) {
			return nil, nil, fmt.Errorf("thread %v has the metrics %.200s and thread %v has %.200s, so files are "+
				"missing or come from different runs",
				threads[0].sheets[0].place, strings.Join(metrics, ", "), at, strings.Join(own, ", "))
		}
		threads, sheets = append(threads, thread{sheets: sheets[:len(own)]}), sheets[len(own):]
	}
	return threads, metrics, nil
}
