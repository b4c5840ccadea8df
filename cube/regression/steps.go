package regression

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	leastStep  = 0.02  // a smaller relative change is not worth a mark, however steady the runs are
	leastNoise = 0.002 // keeps runs that happen to agree from making every wobble a step
	// FewestRuns is the shortest history in which a step can be told from noise.
	FewestRuns = 4
)

// A Level is a stretch of runs between two steps.
type Level struct {
	From, To int // the runs, as for slicing
	Median   float64
}

// Levels splits a history of positive values where they change for good. One slow run between others is no step, but
// the first or the last run can be a level by itself. A step is allowed only before a run for which mayStart is true.
//
// It finds the partition with the least squared error of the logarithms, with a price on each step.
func Levels(values []float64, mayStart func(run int) bool) (levels []Level) {
	if len(values) == 0 {
		return nil
	}
	cuts := []int{0, len(values)}
	if len(values) >= FewestRuns {
		logs := make([]float64, len(values))
		for i, v := range values {
			logs[i] = math.Log(v)
		}
		noise := noiseOf(logs)
		cuts = partition(withoutSpikes(logs, noise), stepPrice(len(values))*noise*noise, mayStart)
	}
	from := 0
	for _, to := range cuts[1:] {
		level := Level{from, to, median(values[from:to])}
		for len(levels) > 0 && math.Abs(level.Median/levels[len(levels)-1].Median-1) < leastStep {
			level.From, levels = levels[len(levels)-1].From, levels[:len(levels)-1]
			level.Median = median(values[level.From:to])
		}
		levels, from = append(levels, level), to
	}
	return levels
}

// stepPrice is in variances. Many runs offer more places for a chance step, and few runs tell their noise badly.
func stepPrice(runs int) float64 {
	n := float64(runs)
	return 4*math.Log(n) + 4 + 170/n
}

// noiseOf estimates a run's standard deviation from the differences of neighbours, which few steps or spikes touch.
func noiseOf(logs []float64) float64 {
	const medianDifference, outlying = 0.954, 4 // in standard deviations of normal noise
	differences := make([]float64, len(logs)-1)
	for i := range differences {
		differences[i] = math.Abs(logs[i+1] - logs[i])
	}
	rough := max(leastNoise, median(differences)/medianDifference)
	usual := slices.DeleteFunc(differences, func(d float64) bool { return d > outlying*math.Sqrt2*rough })
	return max(leastNoise, math.Sqrt(stat.MomentAbout(2, usual, 0, nil)/2))
}

// withoutSpikes brings back each run that stands far above or below both of its neighbours.
func withoutSpikes(logs []float64, noise float64) []float64 {
	const far = 3
	calm := slices.Clone(logs)
	for i := 1; i < len(logs)-1; i++ {
		if middle := median([]float64{calm[i-1], logs[i], logs[i+1]}); math.Abs(logs[i]-middle) > far*noise {
			calm[i] = middle
		}
	}
	return calm
}

// partition returns where the cheapest levels start, and the end of the last.
func partition(logs []float64, price float64, mayStart func(int) bool) (cuts []int) {
	n := len(logs)
	sums, squares := make([]float64, n+1), make([]float64, n+1)
	for i, v := range logs {
		v -= logs[0]
		sums[i+1], squares[i+1] = sums[i]+v, squares[i]+v*v
	}
	cost, start := slices.Repeat([]float64{math.Inf(1)}, n+1), make([]int, n+1) // of the runs before each
	cost[0] = 0
	for to := 1; to <= n; to++ {
		if to < n && !mayStart(to) {
			continue
		}
		for from := range to {
			if to-from == 1 && from > 0 && to < n {
				continue
			}
			sum := sums[to] - sums[from]
			if c := cost[from] + price + squares[to] - squares[from] - sum*sum/float64(to-from); c < cost[to] {
				cost[to], start[to] = c, from
			}
		}
	}
	for at := n; at > 0; at = start[at] {
		cuts = append(cuts, at)
	}
	cuts = append(cuts, 0)
	slices.Reverse(cuts)
	return cuts
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
