package picture

import (
	"fmt"
	"image/color"
	"math"

	"cubist/cube/behaviour"
)

// A Theme holds the colours of pictures. They are written into the marks, so a saved picture stands alone.
type Theme struct {
	Background, Text, Faint, Line, Accent, Bar string
	// The lightness of both ramps runs one way, so they read without colour vision.
	ramp, negative []uint32
	// A change runs from a decrease over none to an increase. Text can be read on all of it.
	change []uint32
	// A deviation runs like a change, but has no text on it, and so can end in stronger colours.
	deviation []uint32
	groups    [behaviour.MostGroups]uint32 // after Okabe and Ito, to be told apart without full colour vision
	frames    map[string][]string          // by paradigm
}

// The themes.
var (
	Light = &Theme{
		Background: "#ffffff", Text: "#1c2330", Faint: "#5d6778", Line: "#d9dee6", Accent: "#1f5fd6", Bar: "#9fb0c9",
		ramp:      []uint32{0xece5d2, 0xfbd98a, 0xf7a04e, 0xe35b3f, 0xad2455, 0x5c1259},
		negative:  []uint32{0xdde6ef, 0x8fc1e3, 0x2f7fbf, 0x143f7a},
		change:    []uint32{0x5ba3e6, 0xe4e7ec, 0xf07a55},
		deviation: []uint32{0x143f7a, 0x5ba3e6, 0xeef0f3, 0xf08a55, 0x9c1f2e},
		groups:    [...]uint32{0x0072b2, 0xe69f00, 0x009e73, 0xd55e00, 0xcc79a7, 0x56b4e9, 0x5c1259, 0x8a8a2b},
		frames: map[string][]string{
			"":       {"#fbd9a0", "#f9cd8b", "#fce2b4", "#f7c491"},
			"mpi":    {"#b3d1f5", "#a3c6f2", "#c1daf7"},
			"openmp": {"#b5e3d3", "#a5dbc8", "#c4eadc"},
			"cuda":   {"#dcc9f2", "#d2bcee"},
		},
	}
	Dark = &Theme{
		Background: "#161a22", Text: "#e3e8f0", Faint: "#98a2b3", Line: "#2e3542", Accent: "#7fb0ff", Bar: "#566682",
		ramp:      []uint32{0x343750, 0x5e2a70, 0xa83268, 0xe5594b, 0xfa9b3d, 0xfbe58a},
		negative:  []uint32{0x232d3d, 0x275d94, 0x4b9ddb, 0xb5e0ff},
		change:    []uint32{0x1f68b8, 0x343b49, 0xb5431f},
		deviation: []uint32{0xb5e0ff, 0x2f7fd0, 0x262c38, 0xd9582b, 0xfbd98a},
		groups:    [...]uint32{0x3d94d9, 0xe69f00, 0x1fb88a, 0xee6a2c, 0xdb8fbd, 0xa5dcf7, 0x9d7bea, 0xf0e442},
		frames: map[string][]string{
			"":       {"#7a4f1e", "#85541c", "#6f4a22", "#86492a"},
			"mpi":    {"#28507f", "#2c598f", "#254871"},
			"openmp": {"#1f5e4e", "#226855", "#1d5547"},
			"cuda":   {"#54407e", "#5e478c"},
		},
	}
)

// heat returns the colour of a share from -1 to 1.
func (t *Theme) heat(share float64) color.NRGBA {
	if share < 0 {
		return blend(t.negative, -share)
	}
	return blend(t.ramp, share)
}

// blend returns the colour at a position from 0 to 1 along some stops.
func blend(stops []uint32, position float64) color.NRGBA {
	at := min(1, position) * float64(len(stops)-1)
	i := min(int(at), len(stops)-2)
	channel := func(shift int) uint8 {
		from, to := float64(stops[i]>>shift&0xff), float64(stops[i+1]>>shift&0xff)
		return uint8(math.Round(from + (to-from)*(at-float64(i))))
	}
	return color.NRGBA{channel(16), channel(8), channel(0), 0xff}
}

// Heat returns the CSS colour of a share from -1 to 1.
func (t *Theme) Heat(share float64) string { return css(t.heat(share)) }

// Change returns the CSS colour of a change from -1 to 1. A small one shows more than in proportion.
func (t *Theme) Change(share float64) string {
	return css(blend(t.change, (1+math.Copysign(math.Sqrt(min(1, math.Abs(share))), share))/2))
}

func (t *Theme) group(group uint8) color.NRGBA {
	rgb := t.groups[group]
	return color.NRGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff}
}

func css(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

// frame returns the colour of a region in a flame graph: its hue tells the paradigm, its shade sets neighbours apart.
func (t *Theme) frame(paradigm string, region int32) string {
	shades, ok := t.frames[paradigm]
	if !ok {
		shades = t.frames[""]
	}
	return shades[int(region)%len(shades)]
}
