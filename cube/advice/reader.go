package advice

import (
	"cmp"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/stats"
)

// A reader asks a run for sums of metrics. It keeps the first error, and answers with zeros then. The caller must not
// change an answer.
type reader struct {
	*run
	err error
}

func (q *reader) byCall(metrics string, locations arrow.Set) []float64 {
	series, err := q.ByCall(cube.Selection{Metrics: q.metrics(metrics), Locations: locations})
	return q.numbers(series, err, q.Calls.Slots())
}

func (q *reader) overThreads(metrics string) []float64 { return q.byCall(metrics, q.threads.All) }

func (q *reader) byLocation(metrics string, calls []arrow.Term) []float64 {
	series, err := q.ByLocation(cube.Selection{Metrics: q.metrics(metrics), Calls: calls})
	return q.numbers(series, err, len(q.System.Locations))
}

// byRank returns the value of each master thread.
func (q *reader) byRank(metrics string, calls []arrow.Term) []float64 {
	return pick(q.byLocation(metrics, calls), q.masters)
}

func (q *reader) numbers(series *cube.Series, err error, n int) []float64 {
	if err != nil {
		q.err = cmp.Or(q.err, err)
		return make([]float64, n)
	}
	numbers := series.Numbers()
	if stats.Defined(sum(numbers)) {
		return numbers
	}
	numbers = slices.Clone(numbers)
	for i, v := range numbers {
		if !stats.Defined(v) {
			numbers[i] = 0
		}
	}
	return numbers
}

func pick(values []float64, at []cube.ID) []float64 {
	picked := make([]float64, len(at))
	for i, id := range at {
		picked[i] = values[id]
	}
	return picked
}

// those returns the members whose value meets a condition.
func those(members []cube.ID, values []float64, meets func(float64) bool) (set arrow.Set) {
	for i, id := range members {
		if meets(values[i]) {
			set = set.Append(id, id+1)
		}
	}
	return set
}
