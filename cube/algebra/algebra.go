// Package algebra makes experiments from experiments: their difference, mean or union, or a part of one.
//
// A result reads its inputs whenever it is asked for values, so they have to stay open as long as it is used.
package algebra

import (
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/cubepl"
)

// An Input is an experiment and what messages call it.
type Input struct {
	Name string
	*cube.Experiment
}

// An operand is an input that knows where its call paths and locations are in the result.
type operand struct {
	Input
	position           int // among the inputs
	callTo, locationTo []cube.ID
	columns            *columnMap
}

// An operation is what tells the ways of combining experiments apart.
type operation struct {
	name string
	// values combines one metric. It gets a part for each input that has the metric, in order and all of one kind.
	values  func(result *cube.Experiment, parts []*part) *cube.Stored
	traffic func(inputs []Input) []cube.Flow
	// needsSharedMetric holds if the operation means nothing for inputs that measured different things.
	needsSharedMetric bool
}

// apply lines up the inputs, and combines each of their metrics.
func (op operation) apply(inputs []Input) (*cube.Experiment, []Match, error) {
	inputs, err := level(inputs)
	if err != nil {
		return nil, nil, err
	}
	operands := make([]*operand, len(inputs))
	for i, in := range inputs {
		operands[i] = &operand{Input: in, position: i}
	}
	result := newResult(op.name, inputs)
	uniteCalls(result, operands)
	uniteSystems(result, operands)
	result.Topologies, result.Traffic = uniteTopologies(operands), op.traffic(inputs)
	for _, in := range operands {
		in.columns = newColumnMap(in.locationTo, len(result.System.Locations))
	}
	matches, err := matchesOf(result, operands, op.needsSharedMetric)
	if err != nil {
		return nil, nil, err
	}
	if err := op.uniteMetrics(result, operands); err != nil {
		return nil, nil, err
	}
	result.Spec = bestSpec(&result.Metrics, inputs)
	cubepl.Bind(result)
	return result, matches, nil
}

// newResult starts an experiment with the metadata on which its inputs do not disagree.
func newResult(operation string, inputs []Input) *cube.Experiment {
	const operationKey = "Operation"
	result := &cube.Experiment{Format: operation}
	values := map[string]string{}
	for _, in := range inputs {
		for _, attr := range in.Attrs {
			if known, ok := values[attr.Key]; !ok {
				values[attr.Key], result.Attrs = attr.Value, append(result.Attrs, attr)
			} else if known != attr.Value {
				values[attr.Key] = ""
			}
		}
		for _, mirror := range in.Mirrors {
			if !slices.Contains(result.Mirrors, mirror) {
				result.Mirrors = append(result.Mirrors, mirror)
			}
		}
	}
	result.Attrs = slices.DeleteFunc(result.Attrs, func(a cube.Attr) bool {
		// Clusters and the statistics file refer to call paths by ids that no longer hold.
		stale := strings.HasPrefix(a.Key, "CLUSTER") || a.Key == "statisticfile" || a.Key == operationKey
		return stale || values[a.Key] != a.Value
	})
	if earlier := values[operationKey]; earlier != "" {
		operation = earlier + ", " + operation
	}
	result.Attrs = append(result.Attrs, cube.Attr{Key: operationKey, Value: operation})
	return result
}

// bestSpec picks the remapping specification that names the most metrics, so that the union of a profile and its
// wait-state report gets the latter's.
func bestSpec(metrics *cube.Metrics, inputs []Input) (spec string) {
	most := -1
	for _, in := range inputs {
		named := 0
		for _, m := range metrics.List {
			if strings.Contains(in.Spec, ">"+m.Name+"<") {
				named++
			}
		}
		if in.Spec != "" && named > most {
			spec, most = in.Spec, named
		}
	}
	return spec
}
