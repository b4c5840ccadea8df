package compare

import (
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

// An answer is what one run says to a query, in the numbering of the union. It is zero if the run lacks the metrics.
type answer struct {
	own     cube.Selection
	whole   *cube.Series // not scaled, so that it can be regrouped; nil if the run has none of the items
	numbers []float64    // on the comparison's scale, and undefined for the items that the run lacks
	scaled  bool
	has     func(item cube.ID) bool
}

func (a *answer) measured() bool { return a.own.Metrics != nil }

func isAdditive(selection cube.Selection) bool {
	return !slices.ContainsFunc(selection.Metrics, func(t cube.MetricTerm) bool { return !t.Metric.Kind.Additive })
}

func everything(cube.ID) bool { return true }
func nothing(cube.ID) bool    { return false }

// rescale replaces the numbers by others that are worked out from them. They may be those of a cache.
func (a *answer) rescale(number func(item int, total float64) float64) {
	totals := a.numbers
	a.numbers, a.scaled = make([]float64, len(totals)), true
	for item, total := range totals {
		a.numbers[item] = number(item, total)
	}
}

// leaveOut marks the items that the run lacks.
func (a *answer) leaveOut(has func(cube.ID) bool) {
	a.numbers, a.has = slices.Clone(a.numbers), has
	for item := range a.numbers {
		if !has(cube.ID(item)) {
			a.numbers[item] = cube.Undefined
		}
	}
}

// scale makes an answer of the totals over some locations, or of the peaks.
func (r *run) scale(scale Scale, own cube.Selection, whole *cube.Series, peaks func() ([]float64, error)) (answer, error) {
	a := answer{own: own, whole: whole, numbers: whole.Numbers(), has: everything}
	var err error
	switch {
	case !whole.Additive():
	case scale == Means:
		processes := float64(r.processesAmong(own.Locations))
		a.rescale(func(_ int, total float64) float64 { return total / processes })
	case scale == Maxima:
		a.numbers, err = peaks()
		a.scaled = true
	}
	return a, err
}

func (r *run) total(scale Scale, own cube.Selection, total func() (*cube.Series, error)) (answer, error) {
	if own.Calls == nil || own.Locations == nil {
		return answer{own: own, has: nothing}, nil
	}
	whole, err := total()
	if err != nil {
		return answer{}, err
	}
	return r.scale(scale, own, whole, func() ([]float64, error) { return numbersOf(r.peakOf(own).Total()) })
}

func (r *run) byCall(scale Scale, own cube.Selection) (answer, error) {
	if own.Locations == nil {
		return answer{own: own, has: nothing}, nil
	}
	whole, err := r.ByCall(own)
	if err != nil {
		return answer{}, err
	}
	a, err := r.scale(scale, own, r.slots.unite(whole), func() ([]float64, error) {
		peaks, err := r.ByCall(r.peakOf(own))
		if err != nil {
			return nil, err
		}
		return r.slots.unite(peaks).Numbers(), nil
	})
	if r.slots != nil {
		a.leaveOut(r.slots.has)
	}
	return a, err
}

func (r *run) byLocation(own cube.Selection) (answer, error) {
	if own.Calls == nil {
		return answer{own: own, has: nothing}, nil
	}
	whole, err := r.ByLocation(own)
	if err != nil {
		return answer{}, err
	}
	a := answer{own: own, whole: r.locations.unite(whole), has: everything}
	if a.numbers = a.whole.Numbers(); r.locations != nil {
		a.leaveOut(r.locations.has)
	}
	return a, nil
}

// grouped regroups an answer by call. The peak of a sum is not the sum of peaks, so that reads the processes again.
func (r *run) grouped(scale Scale, byCall answer, grouping *cube.Grouping) (answer, error) {
	a, err := r.scale(scale, byCall.own, grouping.Of(byCall.whole), func() ([]float64, error) {
		own := cube.Grouping{Items: grouping.Items}
		for _, link := range grouping.Links {
			if link.From = r.slots.of(link.From); link.From != cube.None {
				own.Links = append(own.Links, link)
			}
		}
		return largestProcess{r.Experiment, byCall.own.Metrics}.of(byCall.own.Locations, grouping.Items, own.Of)
	})
	if r.slots != nil {
		has := make([]bool, grouping.Items)
		for _, link := range grouping.Links {
			has[link.To] = has[link.To] || r.slots.has(link.From)
		}
		a.leaveOut(func(item cube.ID) bool { return has[item] })
	}
	return a, err
}

// byNode regroups an answer by location. A node has the total, the mean or the maximum of the processes below it.
func (r *run) byNode(scale Scale, byLocation answer) answer {
	system := r.union
	a := answer{own: byLocation.own, whole: byLocation.whole.Map(len(system.Nodes), system.PerNode), has: everything}
	switch a.numbers = a.whole.Numbers(); {
	case !a.whole.Additive():
	case scale == Means:
		processes := r.nodes()
		a.rescale(func(node int, total float64) float64 { return total / float64(max(1, processes[node])) })
	case scale == Maxima:
		a.rescale(func(node int, total float64) float64 {
			if system.Nodes[node].Group {
				return total
			}
			return arrow.Max.Neutral()
		})
		for node, above := range slices.Backward(system.Parent) {
			if r.nodes()[node] < 0 {
				a.numbers[node] = 0
			} else if above != cube.None {
				a.numbers[above] = max(a.numbers[above], a.numbers[node])
			}
		}
	}
	if r.locations != nil {
		a.leaveOut(func(node cube.ID) bool { return r.nodes()[node] >= 0 })
	}
	return a
}

func numbersOf(series *cube.Series, err error) ([]float64, error) {
	if err != nil {
		return nil, err
	}
	return series.Numbers(), nil
}

// Total returns the value of some metrics in the whole of one experiment.
func (s Scale) Total(e *cube.Experiment, metrics []cube.MetricTerm) (float64, error) {
	r, own := &run{Experiment: e, layout: &layout{system: &e.System, processes: Processes(&e.System)}}, e.Select(metrics)
	a, err := r.total(s, own, own.Total)
	if err != nil || a.numbers == nil {
		return cube.Undefined, err
	}
	return a.numbers[0], nil
}
