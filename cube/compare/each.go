package compare

import "cubist/cube"

// EachByCall returns each run's value for each slot of the call tree. It is undefined where a run lacks the call path,
// and a run without the metrics has no values at all.
func (r *Runs) EachByCall(scale Scale, of cube.Selection) ([][]float64, error) {
	return r.each(of, func(one *run, own cube.Selection) (answer, error) { return one.byCall(scale, own) })
}

// EachTotal is [Runs.EachByCall] for the one value of the whole selection.
func (r *Runs) EachTotal(scale Scale, of cube.Selection) ([][]float64, error) {
	return r.each(of, func(one *run, own cube.Selection) (answer, error) { return one.total(scale, own, own.Total) })
}

func (r *Runs) each(of cube.Selection, q question) ([][]float64, error) {
	answers, err := r.askEach(of, q)
	each := make([][]float64, len(answers))
	for i, a := range answers {
		each[i] = a.numbers
	}
	return each, err
}

// MainThreads returns the first location of each process.
func (r *Runs) MainThreads() (first []cube.ID) {
	for id, location := range r.System.Locations {
		if location.Rank == 0 && isProcess(&r.System.Nodes[location.Group]) {
			first = append(first, cube.ID(id))
		}
	}
	return first
}
