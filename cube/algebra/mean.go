package algebra

import (
	"math"

	"cubist/arrow"
	"cubist/cube"
)

// Mean returns the mean of two or more experiments in every cell. A call path or location that one lacks counts as 0,
// but a metric is averaged over only those that measured it. Minima, maxima and samples are pooled.
func Mean(inputs ...Input) (*cube.Experiment, []Match, error) {
	return operation{name: "mean", values: average, traffic: averageTraffic, needsSharedMetric: true}.apply(inputs)
}

func average(result *cube.Experiment, parts []*part) *cube.Stored {
	for _, p := range parts {
		if p.Kind.Integer && len(parts) > 1 {
			p.convert(cube.Float)
		}
	}
	values, fields := align(result, parts, allInclusive(parts))
	for field, op := range values.Kind.Fields {
		divides := op.Adds() && (values.Kind != cube.Statistic || parts[0].holdsTotals())
		staysWhole := values.Kind == cube.Statistic && field == countField
		values.Fields = append(values.Fields, fold(fields[field], func(dst, src arrow.Cells, nth, _, _ int) {
			if !divides || nth < len(parts)-1 {
				op.Into(dst.Floats(), src.Floats(), 1)
				return
			}
			// Dividing last, and not multiplying by 1/n, keeps the mean of equal counts whole.
			n, sums := float64(len(parts)), dst.Floats()
			for i, v := range src.Floats()[:len(sums)] {
				if sums[i] = (sums[i] + v) / n; staysWhole {
					sums[i] = math.Ceil(sums[i])
				}
			}
		}))
	}
	return values
}
