package arrow

import "math"

// Subtract sets dst to a - b, element by element, by the rule of [Op.Combine]. dst may be a or b.
func (op Op) Subtract(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	if op != Sum {
		for i := range dst {
			dst[i] = op.Combine(a[i], b[i], -1)
		}
		return
	}
	for i := range dst {
		difference := a[i] - b[i]
		if math.Abs(difference) < roundingError*math.Abs(a[i]+b[i]) {
			difference = 0
		}
		dst[i] = difference
	}
}
