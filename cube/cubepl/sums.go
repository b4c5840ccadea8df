package cubepl

import (
	"errors"
	"slices"

	"cubist/cube"
	"cubist/cube/linear"
)

// Running a program with its metrics left unknown finds out whether it is a weighted sum of them. Each lane is a class
// of call paths, and whatever is not linear makes the lanes diverge.

// asForm returns the values of a metric as a linear form, or nil if they are none.
func (c *code) asForm(metric *cube.Metric, steps *int) (*linear.Form, error) {
	if c.oneByOne {
		return nil, nil
	}
	form, err := c.formOver(c.trees.byRegion(), metric, steps)
	if errors.Is(err, errNeedsCalls) {
		form, err = c.formOver(c.trees.byCall(), metric, steps)
	}
	if errors.Is(err, errDiverges) || errors.Is(err, errNeedsCalls) {
		return nil, nil
	}
	return form, err
}

var errNeedsCalls = errors.New("cubepl: the calls of a region differ")

func (c *code) formOver(classes *linear.Classes, metric *cube.Metric, steps *int) (*linear.Form, error) {
	m := c.machine(cube.Undefined)
	m.steps = *steps
	defer func() { *steps = m.steps }()
	byRegion, askedCall := len(classes.Last) < len(classes.Of), false
	result, err := m.run(len(classes.Last), func(slot int) value {
		in := c.inputs[slot]
		if in.metric != "" {
			return m.unknown(slot, metric.Type, classes)
		}
		if metric.Type != cube.PrederivedExclusive || in.coordinate != callID && in.coordinate != regionID {
			return m.diverge()
		}
		ids := m.gather(func(lane int) value { return number(c.trees.ofCall(in.coordinate, classes.Last[lane])) })
		ids.standIns = byRegion && in.coordinate == callID
		askedCall = askedCall || ids.standIns
		return ids
	})
	switch {
	case errors.Is(err, errDiverges) && askedCall:
		return nil, errNeedsCalls
	case err != nil:
		return nil, err
	case !isLinear(result):
		return nil, errDiverges
	}
	var terms []linear.Term
	for _, t := range termsOf(result) {
		weights := linear.Uniform(t.weight.number)
		if t.weight.column != nil {
			weights = linear.Weights{Of: slices.Clone(t.weight.numbers), Class: classes}
		}
		if slices.ContainsFunc(weights.Of, isUndefined) {
			return nil, errDiverges
		}
		terms = append(terms, linear.Term{Values: t.values, Kind: t.kind, Weights: weights})
	}
	if metric.Kind.Integer && !linear.Whole(terms) {
		return nil, errDiverges
	}
	return linear.New(c.e, metric.Kind, terms...), nil
}

// unknown returns a metric as a sum of its sources.
func (m *machine) unknown(slot int, typ cube.MetricType, classes *linear.Classes) value {
	in := m.inputs[slot]
	parts, ok := linear.TermsOf(&m.operands[slot].Metric)
	natural := in.flavour == sameFlavour || in.flavour == exclusiveFlavour && typ == cube.PrederivedExclusive ||
		in.flavour == inclusiveFlavour && typ == cube.PrederivedInclusive
	switch {
	case ok && len(parts) == 0:
		return value{}
	case !ok || !natural || in.reach != here:
		return m.diverge()
	}
	sum := &column{}
	for _, part := range parts {
		weight := number(part.Weights.Of[0])
		if w := part.Weights; !w.Uniform() && w.Class == classes {
			weight = m.numbers(w.Of)
		} else if !w.Uniform() && len(w.Of) > m.lanes {
			m.err = errNeedsCalls
		} else if !w.Uniform() { // another scope's regions, or regions within calls
			weight = m.gather(func(lane int) value { return number(w.At(classes.Last[lane])) })
		}
		sum.terms = append(sum.terms, term{part.Values, part.Kind, weight})
	}
	return value{column: sum}
}

// isLinear reports whether a value is a sum of metrics. Zero in every lane is the empty sum.
func isLinear(v value) bool {
	if v.column == nil || v.isSum() {
		return v.isSum() || v.isZero()
	}
	return !v.standIns && !slices.ContainsFunc(v.numbers, func(x float64) bool { return x != 0 })
}

func termsOf(v value) []term {
	if v.isSum() {
		return v.terms
	}
	return nil
}

func (m *machine) combineSums(op op, a, b value) value {
	switch {
	case op == opAdd || op == opSubtract:
		return m.zipSums(a, b, func(a, b value) value { return m.combine(op, a, b) })
	case op == opMultiply && !a.isSum():
		return m.zipSums(b, value{}, func(weight, _ value) value { return m.combine(op, a, weight) })
	case (op == opMultiply || op == opDivide) && !b.isSum():
		return m.zipSums(a, value{}, func(weight, _ value) value { return m.combine(op, weight, b) })
	}
	return m.diverge()
}

// zipSums combines the weights that two sums give each metric.
func (m *machine) zipSums(a, b value, combine func(a, b value) value) value {
	if !isLinear(a) || !isLinear(b) {
		return m.diverge()
	}
	weightIn := func(sum value, t term) value {
		for _, other := range termsOf(sum) {
			if other.values == t.values {
				return other.weight
			}
		}
		return value{}
	}
	var terms []term
	for _, t := range slices.Concat(termsOf(a), termsOf(b)) {
		if !slices.ContainsFunc(terms, func(done term) bool { return done.values == t.values }) {
			terms = append(terms, term{t.values, t.kind, combine(weightIn(a, t), weightIn(b, t))})
		}
	}
	return value{column: &column{terms: terms}}
}
