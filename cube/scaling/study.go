package scaling

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/compare"
	"cubist/cube/stats"
)

// A Study is runs of one program at several sizes.
type Study struct {
	*compare.Runs
	*Design
	names []string
}

// NewStudy lines runs up. Their names are their paths. Without parameters, it takes those that vary.
func NewStudy(inputs []algebra.Input, parameters []string) (s *Study, err error) {
	s = new(Study)
	var sizes []Size
	var experiments []*cube.Experiment
	for _, in := range inputs {
		sizes, experiments, s.names = append(sizes, SizeOf(in.Name, in.Experiment)), append(experiments, in.Experiment), append(s.names, in.Name)
	}
	if len(parameters) == 0 {
		if parameters, err = Varying(sizes); err != nil {
			return nil, err
		}
	} else if len(parameters) > len(Point{}) {
		return nil, fmt.Errorf("a model has two parameters at most, not %d", len(parameters))
	}
	points := make([]Point, len(inputs))
	for run, size := range sizes {
		for k, name := range parameters {
			var ok bool
			if points[run][k], ok = size.Get(name); !ok {
				return nil, fmt.Errorf("%s has no number called %q, in its name or in its metadata", inputs[run].Name, name)
			}
		}
	}
	if s.Design, err = NewDesign(parameters, points); err == nil {
		s.Runs = compare.Align(experiments...)
	}
	return s, err
}

// A CallModel is that of one call path.
type CallModel struct {
	*Model
	Call cube.ID
}

// Models fits each call path that has a metric, by its own value or with all below it.
func (s *Study) Models(metric string, scale compare.Scale, inclusive bool) ([]CallModel, error) {
	id, err := s.Metrics.Lookup(metric)
	if err != nil {
		return nil, err
	}
	each, err := s.EachByCall(scale, s.Metrics.Whole(id))
	if err != nil {
		return nil, err
	}
	if run := slices.IndexFunc(each, func(values []float64) bool { return values == nil }); run >= 0 {
		return nil, fmt.Errorf("%s has not measured %s", s.names[run], metric)
	}
	models := make([]CallModel, s.Calls.Tasks) // task trees repeat what the program's trees hold
	var fitting sync.WaitGroup
	workers := cube.ID(runtime.GOMAXPROCS(0))
	for first := range workers {
		fitting.Go(func() {
			values := make([]float64, len(each))
			for call := first; call < s.Calls.Tasks; call += workers {
				for run := range values {
					if values[run] = each[run][s.Calls.Slot(call, inclusive)]; !stats.Defined(values[run]) {
						values[run] = 0
					}
				}
				if slices.ContainsFunc(values, func(v float64) bool { return v != 0 }) {
					models[call] = CallModel{s.Fit(values), call}
				}
			}
		})
	}
	fitting.Wait()
	return slices.DeleteFunc(models, func(m CallModel) bool { return m.Model == nil }), nil
}

// Rank sorts models by their value at a point, the largest first.
func Rank(models []CallModel, at Point) {
	values := make(map[cube.ID]float64, len(models))
	for _, m := range models {
		values[m.Call] = m.At(at).Value
	}
	slices.SortStableFunc(models, func(a, b CallModel) int { return cmp.Compare(values[b.Call], values[a.Call]) })
}
