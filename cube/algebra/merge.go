package algebra

import (
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

// Merge returns the union of two or more experiments. The exclusive value of a cell comes from the last one that has
// the cell's call path, its location, and any values of its metric.
func Merge(inputs ...Input) (*cube.Experiment, []Match, error) {
	return operation{name: "merge", values: overlay, traffic: overlayTraffic}.apply(inputs)
}

func overlay(result *cube.Experiment, parts []*part) *cube.Stored {
	parts = showing(result, parts)
	values, fields := align(result, parts, len(parts) == 1 && parts[0].Inclusive)
	callFrom := make([][]cube.ID, len(parts))
	for i := 1; i < len(parts); i++ {
		callFrom[i] = invert(parts[i].in.callTo, int(result.Calls.Len()))
	}
	for _, tables := range fields {
		values.Fields = append(values.Fields, fold(tables, func(dst, src arrow.Cells, nth, row, from int) {
			if callFrom[nth][values.RowCall[row]] == cube.None {
				return
			}
			out, columns := dst.Ints(), parts[nth].in.columns.source[from:]
			for i, cell := range src.Ints() {
				if columns[i] != cube.None {
					out[i] = cell
				}
			}
		}))
	}
	return values
}

// showing leaves out the parts that are empty, or that a later one covers.
func showing(result *cube.Experiment, parts []*part) (shown []*part) {
	for _, p := range slices.Backward(parts) {
		if len(p.RowCall) == 0 {
			continue
		}
		shown = slices.Insert(shown, 0, p)
		if p.Calls.Len() == result.Calls.Len() && len(p.in.locationTo) == len(result.System.Locations) {
			break
		}
	}
	if shown == nil {
		return parts[:1]
	}
	return shown
}
