package cubex

import (
	"errors"
	"fmt"

	"cubist/cube"
	"cubist/cube/internal/markup"
)

// ParseSpec reads a remapping specification: a tree of metrics without values, and the mirrors of their documentation.
func ParseSpec(text string) (metrics cube.Metrics, mirrors []string, err error) {
	a := &anchor{Scanner: markup.NewScanner([]byte(text)), Experiment: &cube.Experiment{}}
	for a.Next() {
		if name := string(a.Name); !a.Closing && (name == "doc" || name == "metrics") {
			a.section()
		}
	}
	if a.Err != nil {
		return metrics, nil, a.Err
	}
	if len(a.Metrics.List) == 0 {
		return metrics, nil, errors.New("it defines no metric")
	}
	named := map[string]bool{}
	for id, m := range a.Metrics.List {
		if named[m.Name] {
			return metrics, nil, fmt.Errorf("two metrics are named %.80q", m.Name)
		}
		l, err := layoutOf(a.stores[id].dtype)
		if err != nil {
			return metrics, nil, fmt.Errorf("metric %.80q: %w", m.Name, err)
		}
		named[m.Name], m.Kind = true, l.kind
	}
	return a.Metrics, a.Mirrors, nil
}
