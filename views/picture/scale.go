package picture

import "cubist/cube/stats"

// A colourScale spreads a ramp over a range of values. With negative values it is two ramps that meet at zero.
type colourScale struct{ low, high float64 }

func newScale(s stats.Summary) colourScale {
	switch {
	case s.Count == 0:
		return colourScale{}
	case s.Min < 0:
		return colourScale{min(s.Min, -s.Max), max(-s.Min, s.Max)}
	case s.Max-s.Min < s.Max/10:
		// Stretched over the whole ramp, noise would look like imbalance.
		return colourScale{s.Max * 0.9, s.Max}
	}
	return colourScale{s.Min, s.Max}
}

// position returns where a value lies on the scale, from 0 to 1.
func (c colourScale) position(v float64) float64 {
	if at := (v - c.low) / (c.high - c.low); at > 0 {
		return min(1, at)
	}
	return 0
}

// share turns a position into what a theme colours.
func (c colourScale) share(position float64) float64 {
	if c.low < 0 {
		return 2*position - 1
	}
	return position
}

func (c colourScale) legend(p *Picture, x, y, width float64, format func(float64) string) {
	p.legend(x, y, width, format(c.low), format(c.high), func(at float64) string { return p.Theme.Heat(c.share(at)) })
}

// legend draws the colours of the positions from 0 to 1, and names the two ends.
func (p *Picture) legend(x, y, width float64, low, high string, colour func(position float64) string) {
	const steps = 40
	for i := range steps {
		p.rectangle(x+width*float64(i)/steps, y, width/steps+0.5, 8, colour(float64(i)/(steps-1)))
	}
	p.label(x, y+22, "", p.Theme.Text, low)
	p.label(x+width, y+22, "end", p.Theme.Text, high)
}
