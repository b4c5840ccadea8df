package waits

import "slices"

// HasInstances reports whether a metric, by its unique name, is a wait that the evidence can name instances of.
func HasInstances(name string) bool {
	at := slices.IndexFunc(definitions[:], func(d definition) bool { return d.name == name })
	for m := metric(max(at, 0)); m != noMetric; m = definitions[m].parent {
		if m.isWait() {
			return true
		}
	}
	return false
}
