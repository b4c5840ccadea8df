package export

import (
	"errors"
	"fmt"
	"slices"

	"cubist/cube"
	"cubist/cube/stats"
)

// stackMetrics returns the metrics whose values can be given to stacks, which every reader adds up.
func (j *job) stackMetrics() (ids []cube.ID, err error) {
	for _, id := range j.metrics {
		if m := j.e.Metrics.List[id]; m.Kind.Additive {
			ids = append(ids, id)
		} else if j.named {
			return nil, fmt.Errorf("the values of %q do not add up along a stack; export it as a table", m.Name)
		}
	}
	if ids == nil {
		return nil, errors.New("no metric's values add up along a stack; export a table")
	}
	return ids, nil
}

// leading returns the metric that a viewer should start on: the first that was asked for, or else time.
func (j *job) leading(ids []cube.ID) cube.ID {
	if time := j.e.Metrics.Find("time"); !j.named && slices.Contains(ids, time) {
		return time
	}
	return ids[0]
}

// ownValues returns the exclusive value of each of the program's call paths over all locations, 0 where undefined.
func (j *job) ownValues(id cube.ID) ([]float64, error) {
	if err := j.ctx.Err(); err != nil {
		return nil, err
	}
	series, err := j.e.ByCall(j.e.Select(j.e.Metrics.Whole(id)))
	if err != nil {
		return nil, err
	}
	values := make([]float64, j.e.Calls.Tasks)
	for call := range values {
		if v := series.At(j.e.Calls.Slot(cube.ID(call), false)); stats.Defined(v) {
			values[call] = v
		}
	}
	return values, nil
}

func inSeconds(m *cube.Metric) bool { return m.Unit == "sec" || m.Unit == "s" || m.Unit == "seconds" }
