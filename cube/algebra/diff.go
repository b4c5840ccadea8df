package algebra

import (
	"math"
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

// Diff returns a − b in every cell, with 0 for what one of them lacks.
func Diff(a, b Input) (*cube.Experiment, []Match, error) {
	values := func(result *cube.Experiment, parts []*part) *cube.Stored {
		if only := parts[0]; len(parts) == 1 {
			nothing := &part{cube.Zeros(only.Calls, only.Kind, len(only.in.System.Locations)), only.in}
			if parts = []*part{only, nothing}; only.in.position > 0 {
				slices.Reverse(parts)
			}
		}
		return subtract(result, parts)
	}
	return operation{name: "diff", values: values, traffic: subtractTraffic, needsSharedMetric: true}.apply([]Input{a, b})
}

func subtract(result *cube.Experiment, parts []*part) *cube.Stored {
	kind := parts[0].Kind
	if kind == cube.Statistic || kind == cube.Rate {
		return subtractRatios(result, parts)
	}
	values, fields := align(result, parts, allInclusive(parts))
	for field, op := range kind.Fields {
		weight := -1.0
		if !op.Adds() { // the range of a histogram covers both
			weight = 1
		}
		take := func(dst, src arrow.Cells, _, _, _ int) { accumulate(dst, src, kind.Integer, op, weight) }
		if kind == cube.Minimum || kind == cube.Maximum {
			take = func(dst, src arrow.Cells, _, _, _ int) { subtractExtremes(dst.Floats(), src.Floats(), op) }
		}
		values.Fields = append(values.Fields, fold(fields[field], take))
	}
	return values
}

// subtractExtremes gives the change of each cell's minimum or maximum. No change is written as -0, since a reader of
// profiles takes a min_time of +0 without visits for a call that never happened.
func subtractExtremes(dst, src []float64, op arrow.Op) {
	neutral, unchanged := op.Neutral(), math.Copysign(0, -1)
	for i, b := range src[:len(dst)] {
		a := dst[i]
		if a == neutral {
			if b == neutral {
				continue
			}
			a = 0
		} else if b == neutral {
			b = 0
		}
		if dst[i] = a - b; a == b {
			dst[i] = unchanged
		}
	}
}

// subtractRatios handles means and rates, whose fields cannot be subtracted: that would leave nothing to divide by.
// The change in each cell becomes one sample, so that a selection shows the mean change, and the least and greatest.
func subtractRatios(result *cube.Experiment, parts []*part) *cube.Stored {
	values, fields := align(result, parts, false)
	amount, per := 0, 1
	if values.Kind == cube.Statistic {
		amount, per = sumField, countField
	}
	ratio := func(amount, per float64) float64 {
		if per == 0 {
			return 0
		}
		return amount / per
	}
	totals := parts[0].holdsTotals() && parts[1].holdsTotals()
	values.Kind = cube.Statistic
	sources := slices.Concat(fields[amount], fields[per])
	values.Fields = perCell(len(values.Kind.Fields), sources, func(out, in []float64) {
		count, sum := 1.0, ratio(in[0], in[2])-ratio(in[1], in[3])
		if totals {
			count, sum = max(in[2], in[3]), in[0]-in[1]
		}
		change := ratio(sum, count)
		if copy(out, []float64{count, change, change, sum, sum * change}); in[2] == 0 && in[3] == 0 {
			copy(out, []float64{0, arrow.Min.Neutral(), arrow.Max.Neutral()})
		}
	})
	return values
}
