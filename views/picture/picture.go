// Package picture lays out the pictures of the panes. A picture is a list of marks whose length follows its pixels,
// and it knows what lies at each point, so the browser needs no data.
package picture

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"math"
	"unicode/utf8"

	"cubist/arrow"
	"cubist/cube/text"
)

// A Shape says how a mark is drawn.
type Shape int

// The shapes.
const (
	Rectangle Shape = iota
	Label           // Text, with its baseline at Y
	Image           // Text is a data URL
	Dot             // around X and Y, with the radius W
	Stroke          // from X and Y, by W and H
)

// A Mark is one element of a picture, in CSS pixels.
type Mark struct {
	Shape        Shape
	X, Y, W, H   float64
	Fill, Stroke string
	Text, Anchor string
	Bold         bool
}

// A Canvas is the room and the colours that a picture gets.
type Canvas struct {
	Width, Height float64
	Theme         *Theme
}

// A Picture is something to draw and to point at.
type Picture struct {
	Canvas
	Marks []Mark
	// Tip describes what lies at a point, or returns "".
	Tip func(x, y float64) string
	// Pick returns the items that a box touches.
	Pick func(Box) arrow.Set
	// Step returns the items next to the selected ones, for the arrow keys.
	Step func(dx, dy int) arrow.Set
	// Locations, in a picture of calls that has locations along its other axis, picks and steps among those.
	Locations *Picture
}

// A Box is two opposite corners. A click is a box without size.
type Box struct{ X0, Y0, X1, Y1 float64 }

func (b Box) ordered() Box {
	return Box{min(b.X0, b.X1), min(b.Y0, b.Y1), max(b.X0, b.X1), max(b.Y0, b.Y1)}
}

const (
	margin    = 12
	charWidth = 6.1 // about, at the size of labels
)

func (p *Picture) rectangle(x, y, w, h float64, fill string) {
	p.Marks = append(p.Marks, Mark{X: x, Y: y, W: w, H: h, Fill: fill})
}

func (p *Picture) outline(x, y, w, h float64, stroke string) {
	p.Marks = append(p.Marks, Mark{X: x, Y: y, W: w, H: h, Fill: "none", Stroke: stroke})
}

func (p *Picture) label(x, y float64, anchor, fill, label string) {
	// A saved picture is XML, which has no way to write a control character.
	p.Marks = append(p.Marks, Mark{Shape: Label, X: x, Y: y, Anchor: anchor, Fill: fill, Text: text.Terminal(label)})
}

// heading is a bold label, as much of it as fits.
func (p *Picture) heading(x, y, width float64, heading string) {
	const bolder = 1.12
	p.label(x, y, "", p.Theme.Text, fit(heading, width/bolder))
	p.Marks[len(p.Marks)-1].Bold = true
}

func (p *Picture) dot(x, y, radius float64, fill, stroke string) {
	p.Marks = append(p.Marks, Mark{Shape: Dot, X: x, Y: y, W: radius, Fill: fill, Stroke: stroke})
}

// raster stretches an image over a rectangle.
func (p *Picture) raster(x, y, w, h float64, cells image.Image) {
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, cells) // a buffer does not fail
	url := "data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())
	p.Marks = append(p.Marks, Mark{Shape: Image, X: x, Y: y, W: w, H: h, Text: url})
}

func textWidth(text string) float64 { return charWidth * float64(utf8.RuneCountInString(text)) }

// fit shortens text to a width, or drops it where too little would be left.
func fit(text string, width float64) string {
	room := int(width / charWidth)
	switch runes := []rune(text); {
	case len(runes) <= room:
		return text
	case room < 4:
		return ""
	default:
		return string(runes[:room-1]) + "…"
	}
}

// fitEnds is fit that leaves out the middle, since names often differ only in their last part or in a line number.
func fitEnds(name string, width float64) string {
	runes, room := []rune(name), int(width/charWidth)
	if len(runes) <= room || room < 4 {
		return fit(name, width)
	}
	return string(runes[:room/3]) + "…" + string(runes[len(runes)-(room-1-room/3):])
}

// touched returns the first and last of n cells of a size that lie between two offsets. First > last means none.
func touched(from, to, size float64, n int) (first, last int) {
	return int(min(float64(n), max(0, math.Floor(from/size)))), int(max(-1, min(float64(n-1), math.Floor(to/size))))
}
