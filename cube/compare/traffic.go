package compare

import "cubist/cube"

// HasTraffic reports whether all runs have counted their messages by rank.
func (r *Runs) HasTraffic() bool {
	for _, one := range r.runs {
		if len(one.Traffic) == 0 {
			return false
		}
	}
	return true
}

// EachFlow visits the flows of a side's runs, with the weight that makes their sum the mean.
func (c *Comparison) EachFlow(side int, visit func(flows []cube.Flow, weight float64)) {
	for _, i := range c.Members[side] {
		visit(c.runs[i].Traffic, 1/float64(len(c.Members[side])))
	}
}
