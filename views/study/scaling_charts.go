package study

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/scaling"
	"cubist/cube/stats"
	"cubist/cube/text"
	"cubist/views/chart"
)

const (
	chartHeight = 270
	// narrow is the width of a page below which its charts stand below each other. The style sheet has it too.
	narrow = 1000
	// wideRange is the ratio of the largest to the smallest value from which an axis is logarithmic.
	wideRange = 8
)

// A trace is the measurements and the model of one call path along the first parameter.
type trace struct {
	name   string // in the legend
	call   cube.ID
	second float64
	series scaling.Series // empty if only the model knows this line
	model  *scaling.Model
}

// A quantity is what a chart makes of a value on some cores.
type quantity struct {
	unit     string
	of       func(series scaling.Series, value, cores float64) float64
	relative bool // to the first of the series
}

func (q quantity) write(v float64) string { return text.Readable(v, q.unit).String() }

func (s *Scaling) own() quantity {
	return quantity{unit: s.Unit, of: func(_ scaling.Series, value, _ float64) float64 { return value }}
}

func (s *Scaling) trace(name string, call cube.ID, second float64) trace {
	return trace{name, call, second, s.Series(call, s.Inclusive, second), s.model(call, second)}
}

// lines returns the values of the second parameter that get a line: the ranking's, and as many others as have a colour.
func (s *Scaling) lines() []float64 {
	others := slices.DeleteFunc(s.Study.Values(1), func(second float64) bool { return second == s.At[1] })
	return slices.Sorted(slices.Values(append(others[max(0, len(others)-chart.Colours+1):], s.At[1])))
}

func (s *Scaling) scaleTitle() string {
	return strings.ToLower(Scales[slices.IndexFunc(Scales, func(c Choice) bool { return c.Value == string(s.Over) })].Title)
}

// Charts returns the metric of the chosen call path, and its speed-up and efficiency if it has those.
func (s *Scaling) Charts() []*chart.Chart {
	var traces []trace
	for _, second := range s.lines() {
		traces = append(traces, s.trace("", s.Call, second))
		if len(s.Parameters) > 1 {
			traces[len(traces)-1].name = s.Parameters[1] + " = " + Number(second)
		}
	}
	what, width := s.Chosen.Title(), s.chartWidth(3)
	if s.Width < narrow {
		width = s.chartWidth(1)
	}
	own := s.plot(traces, s.own(), true)
	own.Name, own.Title, own.Subtitle, own.Y = s.Metric, s.gathered.title, what+", "+s.scaleTitle(), valueAxis(own, s.Unit)
	if s.NoSpeedUp() != "" {
		return []*chart.Chart{own.Draw(s.chartWidth(1), chartHeight)}
	}
	speedUp := s.plot(traces, quantity{"×", func(series scaling.Series, value, cores float64) float64 {
		return series.SpeedUp(s.Law, value, cores)
	}, true}, true)
	speedUp.Name, speedUp.Title, speedUp.Subtitle = "speed-up", "Speed-up", what+", against the ideal (dashed)"
	if s.Law == scaling.Weak {
		speedUp.Title = "Scaled speed-up"
	}
	low, high := extent(speedUp)
	if speedUp.Y = chart.Linear(0, high, "×"); speedUp.X.Log && low > 0 {
		speedUp.Y = chart.Logarithmic(low, high, 2, "×")
	}
	efficiency := s.plot(traces, quantity{"%", func(series scaling.Series, value, cores float64) float64 {
		return 100 * series.Efficiency(s.Law, value, cores)
	}, true}, true)
	_, high = extent(efficiency)
	efficiency.Name, efficiency.Title, efficiency.Y = "efficiency", "Efficiency", chart.Linear(0, high, "%")
	if high > 100 && high < 125 { // noise about the ideal needs no further tick
		efficiency.Y = chart.Linear(0, 100, "%")
		efficiency.Y.High = high
	}
	efficiency.Subtitle = fmt.Sprintf("%s, in %s scaling", what, s.Law)
	return []*chart.Chart{own.Draw(width, chartHeight), speedUp.Draw(width, chartHeight), efficiency.Draw(width, chartHeight)}
}

// ByPath returns the chart of the first call paths of the list, which have its colours.
func (s *Scaling) ByPath() *chart.Chart {
	var traces []trace
	for _, p := range s.Paths[:min(len(s.Paths), chart.Colours)] {
		name := p.Title()
		if slices.ContainsFunc(s.Paths, func(other Path) bool { return other.Call != p.Call && other.Title() == name }) && len(p.Names) > 1 {
			name += " in " + Path{Names: p.Names[:len(p.Names)-1]}.Title()
		}
		traces = append(traces, s.trace(name, p.Call, s.At[1]))
	}
	p, width := s.plot(traces, s.own(), false), s.chartWidth(3)
	p.Name, p.Title, p.Subtitle, p.Y = "call-paths", s.gathered.title+" by call path", "The first of the list, "+s.scaleTitle(), valueAxis(p, s.Unit)
	if len(s.Parameters) > 1 {
		p.Subtitle += ", " + s.Parameters[1] + " = " + Number(s.At[1])
	}
	if s.Width < narrow {
		width = s.chartWidth(1)
	}
	return p.Draw(width, chartHeight+70)
}

func (s *Scaling) sizeAxis() chart.Axis {
	measured := s.Study.Values(0)
	a := chart.Axis{Title: ParameterTitle(s.Parameters[0]), Low: min(measured[0], s.At[0]), High: max(measured[len(measured)-1], s.At[0])}
	a.Log = a.Low > 0 && a.High >= wideRange*a.Low
	for _, at := range slices.Concat([]float64{s.At[0], measured[0], measured[len(measured)-1]}, measured) {
		a.Ticks = append(a.Ticks, chart.Tick{At: at, Label: text.Grouped(Number(at))})
	}
	return a
}

func (s *Scaling) plot(traces []trace, q quantity, banded bool) chart.Plot {
	p := chart.Plot{X: s.sizeAxis(), Beyond: slices.Max(s.Study.Values(0))}
	for _, t := range traces {
		drawn := chart.Series{Name: t.name}
		var means, ideal []chart.XY
		for _, m := range t.series {
			drawn.Dots = append(drawn.Dots, s.dots(t, m, q)...)
			means, ideal = append(means, drawn.Dots[len(drawn.Dots)-1].XY), append(ideal, s.ideal(t.series, q, m.Point[0], m.Cores))
		}
		// Between and beyond the runs, cores are known only if they follow the axis.
		if t.model != nil && (!q.relative || t.series != nil && t.series.Proportional()) {
			s.addModel(&drawn, t, q, &p.X, banded)
			if q.relative {
				ideal = append(ideal, s.ideal(t.series, q, p.X.High, coresAt(t.series, p.X.High)))
			}
		} else {
			drawn.Lines = append(drawn.Lines, chart.Line{Kind: chart.Link, Through: means})
		}
		if q.relative {
			drawn.Lines = append(drawn.Lines, chart.Line{Kind: chart.Ideal, Through: ideal})
		}
		p.Series = append(p.Series, drawn)
	}
	return p
}

func coresAt(series scaling.Series, x float64) float64 {
	if series == nil {
		return cube.Undefined
	}
	return series[0].Cores * x / series[0].Point[0]
}

func (s *Scaling) ideal(series scaling.Series, q quantity, x, cores float64) chart.XY {
	time := series[0].Mean
	if s.Law == scaling.Strong {
		time *= series[0].Cores / cores
	}
	return chart.XY{X: x, Y: q.of(series, time, cores)}
}

// dots returns the repetitions at a point if there are several, and last their mean.
func (s *Scaling) dots(t trace, m scaling.Measurement, q quantity) (dots []chart.Dot) {
	dot := func(kind chart.Kind, value float64, what string) chart.Dot {
		y := q.of(t.series, value, m.Cores)
		return chart.Dot{X: m.Point[0], Y: y, Kind: kind, Tip: s.tip(t, q.write(y), m.Point, what)}
	}
	for i, run := range m.Runs {
		dots = append(dots, dot(chart.Repetition, m.Values[i], s.gathered.used[run].Title))
		dots[i].URL = s.URL(s.gathered.used[run])
	}
	if len(dots) == 1 {
		dots[0].Kind = chart.Measured
		return dots
	}
	return append(dots, dot(chart.Measured, m.Mean, fmt.Sprintf("The mean of %d runs, which have from %s to %s",
		len(m.Runs), s.Amount(slices.Min(m.Values)), s.Amount(slices.Max(m.Values)))))
}

func (s *Scaling) tip(t trace, value string, at scaling.Point, detail string) string {
	return Path{Call: t.call, Names: s.Tree.Path(t.call)}.Title() + ": " + value + " at " + s.Place(at) + "\n" + detail
}

func (s *Scaling) addModel(drawn *chart.Series, t trace, q quantity, axis *chart.Axis, banded bool) {
	const steps = 60
	at := func(x float64) scaling.Prediction {
		p, cores := t.model.At(scaling.Point{x, t.second}), coresAt(t.series, x)
		// A band that reaches down to no time at all has no upper edge in speed-up.
		if q.relative {
			p.Low, p.High = p.High, max(p.Low, p.High/1e6)
		}
		return scaling.Prediction{Value: q.of(t.series, p.Value, cores), Low: q.of(t.series, p.Low, cores), High: q.of(t.series, p.High, cores)}
	}
	curve := chart.Line{Kind: chart.Curve}
	for i := range steps + 1 {
		x := axis.At(float64(i) / steps)
		p := at(x)
		if curve.Through = append(curve.Through, chart.XY{X: x, Y: p.Value}); banded {
			drawn.Low, drawn.High = append(drawn.Low, chart.XY{X: x, Y: p.Low}), append(drawn.High, chart.XY{X: x, Y: p.High})
		}
	}
	p := at(s.At[0])
	drawn.Lines = append(drawn.Lines, curve)
	drawn.Dots = slices.Insert(drawn.Dots, 0, chart.Dot{X: s.At[0], Y: p.Value, Kind: chart.Predicted, Tip: s.tip(
		t, q.write(p.Value), scaling.Point{s.At[0], t.second},
		fmt.Sprintf("Predicted from %s\nThe band is %s to %s", t.model.Formula(), q.write(p.Low), q.write(p.High)))})
}

// extent returns the range of the dots and of the ideal. It makes some room for bands, which can reach much further.
func extent(p chart.Plot) (low, high float64) {
	const room = 1.5
	low, high = math.Inf(1), 0
	band := 0.0
	take := func(v float64) {
		if stats.Defined(v) {
			low, high = min(low, v), max(high, v)
		}
	}
	for _, series := range p.Series {
		for _, dot := range series.Dots {
			take(dot.Y)
		}
		for _, line := range series.Lines {
			if line.Kind == chart.Ideal && line.Through != nil {
				take(line.Through[len(line.Through)-1].Y)
			}
		}
		for _, edge := range series.High {
			if stats.Defined(edge.Y) && !slices.ContainsFunc(series.Lines, func(l chart.Line) bool { return l.Kind == chart.Ideal }) {
				band = max(band, edge.Y)
			}
		}
	}
	return min(low, high), max(high, min(band, room*high))
}

// valueAxis starts at zero, unless the values span so much that the small ones would vanish.
func valueAxis(p chart.Plot, unit string) chart.Axis {
	const decades = 1e6
	low, high := extent(p)
	if low > 0 && high > 3*wideRange*low {
		return chart.Logarithmic(max(low, high/decades), high, 10, unit)
	}
	return chart.Linear(min(0, low), high, unit)
}
