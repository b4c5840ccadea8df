package compare

import "cubist/cube"

// EachByCall returns each run's value for each slot of the call tree. It is undefined where a run lacks the call path,
// and a run without the metrics has no values at all.
func (r *Runs) EachByCall(scale Scale, metrics []cube.MetricTerm) ([][]float64, error) {
	answers, err := r.askEach(r.Select(metrics), func(one *run, own cube.Selection) (answer, error) {
		return one.byCall(scale, own)
	})
	each := make([][]float64, len(answers))
	for i, a := range answers {
		each[i] = a.numbers
	}
	return each, err
}
