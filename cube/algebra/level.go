package algebra

import (
	"fmt"
	"slices"

	"cubist/cube"
	"cubist/cube/remap"
)

// level remaps all inputs if some store what remapping works out, since time includes idle threads only after that.
func level(inputs []Input) ([]Input, error) {
	if !slices.ContainsFunc(inputs, func(in Input) bool { return remap.IsResolved(in.Experiment) }) {
		return inputs, nil
	}
	inputs = slices.Clone(inputs)
	for i, in := range inputs {
		remapped, err := remap.Apply(in.Experiment)
		if err == nil && remapped != in.Experiment {
			inputs[i].Experiment, err = remap.Storable(remapped, false)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", in.Name, err)
		}
	}
	return inputs, nil
}

// holdsTotals reports whether a part comes from Score-P's tuple format, whose specification reads the sums of its
// statistics.
func (p *part) holdsTotals() bool {
	return p.Kind == cube.Statistic && p.in.Spec != ""
}
