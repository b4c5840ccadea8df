package scaling

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"cubist/cube/text"
)

const (
	fewestValues  = 3 // of a parameter, for any formula with growth
	advisedValues = 5
)

// A Design is the points at which runs were made. Its models are in one or two parameters.
type Design struct {
	Parameters []string
	Points     []Point // each once, in ascending order
	// Warnings say where the points are too few to trust a model.
	Warnings []string

	pointOf []int      // by run
	lines   [2][][]int // for each parameter, the sets of points in which only it varies
	one     *column
	single  [2][]*column // for each parameter, one for each growth
	product sync.Map     // of the columns of two growths
}

// NewDesign takes the point of each run. Runs at one point are repetitions.
func NewDesign(parameters []string, runs []Point) (*Design, error) {
	ascending := func(a, b Point) int { return slices.Compare(a[:], b[:]) }
	d := &Design{Parameters: parameters, Points: slices.Compact(slices.SortedFunc(slices.Values(runs), ascending))}
	for _, run := range runs {
		at, _ := slices.BinarySearchFunc(d.Points, run, ascending)
		d.pointOf = append(d.pointOf, at)
	}
	d.one = d.newColumn(Term{})
	for k, name := range parameters {
		if err := d.findLines(k); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(d.Points, func(p Point) bool { return p[k] <= 0 }) {
			return nil, fmt.Errorf("a model needs values of %s above zero", name)
		}
		for _, growth := range growths {
			var term Term
			term[k] = growth
			d.single[k] = append(d.single[k], d.newColumn(term))
		}
	}
	return d, nil
}

func (d *Design) findLines(k int) error {
	byOther := map[float64][]int{}
	for at, p := range d.Points {
		byOther[p[1-k]] = append(byOther[p[1-k]], at)
	}
	longest := 0
	for _, line := range byOther {
		if longest = max(longest, len(line)); len(line) >= fewestValues {
			d.lines[k] = append(d.lines[k], line)
		}
	}
	slices.SortFunc(d.lines[k], func(a, b []int) int { return cmp.Compare(a[0], b[0]) })
	has := text.Count(longest, "value", "values") + " of " + d.Parameters[k]
	if len(d.Parameters) > 1 {
		has += " at any one " + d.Parameters[1-k]
	}
	if longest < fewestValues {
		return fmt.Errorf("the points are too few: the runs have %s, and a model needs %d or better %d", has, fewestValues, advisedValues)
	}
	if longest < advisedValues {
		d.Warnings = append(d.Warnings, fmt.Sprintf("The points are too few to trust a model: the runs have %s, and %d are advised.",
			has, advisedValues))
	}
	return nil
}

func (d *Design) newColumn(term Term) *column {
	c := &column{Term: term}
	for _, p := range d.Points {
		c.values, c.scale = append(c.values, term.at(p)), max(c.scale, math.Abs(term.at(p)))
	}
	for i := range c.values {
		c.values[i] /= c.scale
	}
	return c
}

func (d *Design) times(a, b *column) *column {
	key := [2]*column{a, b}
	known, ok := d.product.Load(key)
	if !ok {
		known, _ = d.product.LoadOrStore(key, d.newColumn(Term{a.Term[0], b.Term[1]}))
	}
	return known.(*column)
}

// samples groups a value for each run by point.
func (d *Design) samples(values []float64) []sample {
	samples, largest := make([]sample, len(d.Points)), 0.0
	for run, at := range d.pointOf {
		samples[at].point, samples[at].mean, samples[at].runs = at, samples[at].mean+values[run], samples[at].runs+1
		largest = max(largest, math.Abs(values[run]))
	}
	for at := range samples {
		s := &samples[at]
		s.mean /= float64(s.runs)
		// Noise follows a value's size, but a call path that is absent says little about how close to zero it is.
		size := cmp.Or(math.Abs(s.mean), largest/10, 1)
		s.weight = float64(s.runs) / (size * size)
	}
	for run, at := range d.pointOf {
		s := &samples[at]
		s.scatter += (values[run] - s.mean) * (values[run] - s.mean) * s.weight / float64(s.runs)
	}
	return samples
}
