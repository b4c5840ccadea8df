// Package chart lays out plots of a few series over two axes. Their colours come from the style sheet, by each mark's
// kind and series, so the first response is right in either theme.
package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"cubist/cube/stats"
	"cubist/cube/text"
)

// Colours is how many series can be told apart.
const Colours = 6

// A Kind says what a mark stands for. It is the mark's class.
type Kind string

// The kinds of dots and of lines.
const (
	Measured   Kind = "measured"
	Repetition Kind = "repetition"
	Predicted  Kind = "predicted"
	Missing    Kind = "missing" // a run without a value, which is a cross on the lower axis

	Curve Kind = "curve"
	Link  Kind = "link" // it only joins dots
	Ideal Kind = "ideal"
)

// An XY is a place in the units of the axes.
type XY struct{ X, Y float64 }

// A Dot is a value to point at.
type Dot struct {
	XY
	Kind
	Tip, URL string
}

// A Line goes through some places, and has gaps where they are undefined.
type Line struct {
	Kind
	Through []XY
}

// A Series is what has one colour. Without a name it is not in the legend.
type Series struct {
	Name      string
	Dots      []Dot
	Lines     []Line
	Low, High []XY // the edges of a band
}

// An Event is a place on the lower axis that is marked all the way up.
type Event struct {
	X               float64
	Worse           bool
	Label, Tip, URL string
}

// A Plot is what a chart shows.
type Plot struct {
	Name, Title, Subtitle string // the name is for a file
	X, Y                  Axis
	Series                []Series
	Events                []Event
	Beyond                float64 // unless it is 0, the value of X above which nothing was measured
}

// A Mark is a path or a text, in CSS pixels.
type Mark struct {
	Class        string
	Series       int
	Path         string
	X, Y         float64
	Text, Anchor string
	Tip, URL     string
}

// A Chart is a plot that is ready to draw.
type Chart struct {
	Plot
	Width, Height float64
	Marks         []Mark

	left, right, top, bottom float64
}

const (
	margin    = 12
	inset     = 14  // keeps the outer dots off the plot's sides
	charWidth = 6.6 // about, at the size of labels
	lineStep  = 17
)

func widthOf(label string) float64 { return charWidth * float64(utf8.RuneCountInString(label)) }

// fit shortens a label to a width.
func fit(label string, width float64) string {
	if runes, room := []rune(label), max(2, int(width/charWidth)); len(runes) > room {
		return string(runes[:room-1]) + "…"
	}
	return label
}

// Draw lays a plot out. A legend adds to the height.
func (p Plot) Draw(width, height float64) *Chart {
	c := &Chart{Plot: p, Width: width, Height: height, top: 50, right: width - margin - 4, bottom: height - 42}
	for _, tick := range p.Y.Ticks {
		c.left = max(c.left, margin+widthOf(tick.Label)+6)
	}
	const buttons = 80
	c.label("title", margin, 20, "", fit(p.Title, (width-margin-buttons)/1.15))
	c.label("faint", margin, 36, "", fit(p.Subtitle, width-2*margin))
	c.drawAxes()
	for i, s := range p.Series {
		if s.Low != nil {
			back := slices.Clone(s.Low)
			slices.Reverse(back)
			c.path("band", i, "%sZ", c.through(slices.Concat(s.High, back), true))
		}
		for _, line := range s.Lines {
			c.path(string(line.Kind), i, "%s", c.through(line.Through, false))
		}
	}
	c.drawEvents()
	for i, s := range p.Series {
		for _, dot := range s.Dots {
			c.drawDot(i, dot)
		}
	}
	c.drawLegend()
	return c
}

func (c *Chart) x(v float64) float64 { return c.left + inset + c.X.share(v)*(c.right-c.left-2*inset) }
func (c *Chart) y(v float64) float64 { return c.bottom - max(0, min(1, c.Y.share(v)))*(c.bottom-c.top) }

func (c *Chart) shows(v float64) bool { return math.Abs(c.Y.share(v)-0.5) < 0.501 }

func (c *Chart) path(class string, series int, format string, numbers ...any) *Mark {
	c.Marks = append(c.Marks, Mark{Class: class, Series: series, Path: fmt.Sprintf(format, numbers...)})
	return &c.Marks[len(c.Marks)-1]
}

func (c *Chart) label(class string, x, y float64, anchor, label string) *Mark {
	// A saved chart is XML, which has no way to write a control character.
	c.Marks = append(c.Marks, Mark{Class: class, X: x, Y: y, Anchor: anchor, Text: text.Terminal(label)})
	return &c.Marks[len(c.Marks)-1]
}

// through returns the path of a line. What lies above or below the plot is left out, or else kept at its edge.
func (c *Chart) through(places []XY, clamped bool) string {
	var path strings.Builder
	verb := 'M'
	for _, p := range places {
		if !stats.Defined(p.Y) || !clamped && !c.shows(p.Y) {
			verb = 'M'
			continue
		}
		fmt.Fprintf(&path, "%c%.1f %.1f", verb, c.x(p.X), c.y(p.Y))
		verb = 'L'
	}
	return path.String()
}

// A row keeps labels that stand side by side from running into each other.
type row [][2]float64

func (r *row) admits(middle, width float64) bool {
	const gap = 5
	from, to := middle-width/2-gap, middle+width/2+gap
	if slices.ContainsFunc(*r, func(taken [2]float64) bool { return from < taken[1] && taken[0] < to }) {
		return false
	}
	*r = append(*r, [2]float64{from, to})
	return true
}

// centred moves the middle of a label as far as it needs to stay within the chart.
func (c *Chart) centred(x float64, label string) float64 {
	return max(widthOf(label)/2, min(c.Width-widthOf(label)/2, x))
}

func (c *Chart) drawAxes() {
	if c.Beyond != 0 && c.Beyond < c.X.High {
		c.path("beyond", 0, "M%.1f %.1fH%.1fV%.1fH%.1fZ", c.x(c.Beyond), c.top, c.right, c.bottom, c.x(c.Beyond))
	}
	for _, tick := range c.Y.Ticks {
		y := math.Round(c.y(tick.At)) + 0.5
		c.path("grid", 0, "M%.1f %.1fH%.1f", c.left, y, c.right)
		c.label("faint", c.left-6, y+3.5, "end", tick.Label)
	}
	c.path("axis", 0, "M%.1f %.1fH%.1f", c.left, c.bottom+0.5, c.right)
	var labels row
	for _, tick := range c.X.Ticks {
		if x := c.centred(c.x(tick.At), tick.Label); labels.admits(x, widthOf(tick.Label)) {
			c.path("axis", 0, "M%.1f %.1fv4", math.Round(c.x(tick.At))+0.5, c.bottom)
			c.label("faint", x, c.bottom+17, "middle", tick.Label)
		}
	}
	c.label("faint", (c.left+c.right)/2, c.bottom+33, "middle", fit(c.X.Title, c.right-c.left))
}

func (c *Chart) drawEvents() {
	var labels row
	for _, e := range c.Events {
		class, x := "better", math.Round(c.x(e.X))+0.5
		if e.Worse {
			class = "worse"
		}
		marks := len(c.Marks)
		c.path("event "+class, 0, "M%.1f %.1fV%.1f", x, c.top, c.bottom)
		c.path("reach", 0, "M%.1f %.1fV%.1f", x, c.top, c.bottom)
		if middle := c.centred(x, e.Label); labels.admits(middle, widthOf(e.Label)) {
			c.label(class, middle, c.top-3, "middle", e.Label)
		}
		for i := range c.Marks[marks:] {
			c.Marks[marks+i].Tip, c.Marks[marks+i].URL = e.Tip, e.URL
		}
	}
}

func (c *Chart) drawDot(series int, dot Dot) {
	if dot.Kind != Missing && !c.shows(dot.Y) {
		return
	}
	var mark *Mark
	if x := c.x(dot.X); dot.Kind == Missing {
		mark = c.path(string(Missing), series, "M%.1f %.1fl7 7m0 -7l-7 7", x-3.5, c.bottom-11)
	} else {
		radius := map[Kind]float64{Measured: 3.5, Predicted: 3.5, Repetition: 2}[dot.Kind]
		mark = c.path(string(dot.Kind), series, "%s", symbol(series, x, c.y(dot.Y), radius))
	}
	mark.Tip, mark.URL = dot.Tip, dot.URL
}

// symbol gives each series a shape too, so that a chart reads in grey.
func symbol(series int, x, y, r float64) string {
	switch series % 3 {
	case 1:
		return fmt.Sprintf("M%.1f %.1fh%.1fv%.1[3]fh-%.1[3]fZ", x-0.9*r, y-0.9*r, 1.8*r)
	case 2:
		return fmt.Sprintf("M%.1f %.1fl%.1f %.1[3]f -%.1[3]f %.1[3]f -%.1[3]f -%.1[3]fZ", x, y-1.3*r, 1.3*r)
	}
	return fmt.Sprintf("M%.1f %.1fa%.1f %.1[3]f 0 1 0 0.01 0Z", x, y-r, r)
}

func (c *Chart) drawLegend() {
	const key, gap = 13, 14
	x := c.Width
	for i, s := range c.Series {
		if s.Name == "" {
			continue
		}
		name := fit(s.Name, c.Width-2*margin-key)
		if x+key+widthOf(name) > c.Width-margin {
			x, c.Height = margin, c.Height+lineStep
		}
		c.path(string(Measured), i, "%s", symbol(i, x+4, c.Height-13, 3.5))
		c.label("plain", x+key, c.Height-9, "", name)
		x += key + widthOf(name) + gap
	}
}
