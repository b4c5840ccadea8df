package picture

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/stats"
)

var canvas = Canvas{Width: 480, Height: 640, Theme: Light}

func places(values []float64) Places {
	return Places{
		Values: values, Name: func(location cube.ID) string { return "location " + strconv.Itoa(int(location)) },
		Format: func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) },
	}
}

func centreOf(p *Picture, g *Grid, cell int) Box {
	image := p.Marks[0]
	x := image.X + image.W*(float64(cell%g.Columns)+0.5)/float64(g.Columns)
	y := image.Y + image.H*(float64(cell/g.Columns)+0.5)/float64(g.Rows)
	return Box{x, y, x, y}
}

func TestEachCellPicksItsOwnLocation(t *testing.T) {
	system := cubetest.New("main", 37, 3).System
	g := HeatMap(&system, system.Everywhere()[0], canvas)
	p := g.Draw(canvas, places(make([]float64, 111)))
	for location := range cube.ID(111) {
		if got := p.Pick(centreOf(p, g, int(location))); !slices.Equal(got, arrow.SetOf(location)) {
			t.Fatalf("cell %d picks %v", location, got)
		}
	}
	if got := p.Pick(Box{1000, 1000, -5, -5}); got.Len() != 111 {
		t.Errorf("a box around everything picks %v", got)
	}
}

func TestOneSlowLocationShowsAmongAMillion(t *testing.T) {
	const slow = 777_777
	system := cubetest.New("main", 1<<14, 64).System
	values := slices.Repeat([]float64{1}, 1<<20)
	values[slow] = 9
	g := HeatMap(&system, system.Everywhere()[0], canvas)
	p := g.Draw(canvas, places(values))
	at := centreOf(p, g, int(g.Cell[slow]))
	if tip := p.Tip(at.X1, at.Y1); !strings.HasPrefix(tip, "location 777777\n9\n") {
		t.Errorf("tip %q", tip)
	}
	if len(p.Marks) > 200 || len(p.Marks[0].Text) > 100_000 {
		t.Errorf("%d marks, and an image of %d bytes", len(p.Marks), len(p.Marks[0].Text))
	}

	p = Distribution(canvas, places(values), stats.NewBox(values, NamedOutliers))
	named := slices.IndexFunc(p.Marks, func(m Mark) bool { return m.Text == "location 777777" })
	if named < 0 {
		t.Fatal("the outlier is not named")
	}
	label := p.Marks[named]
	if got := p.Pick(Box{label.X, label.Y, label.X, label.Y}); !slices.Equal(got, arrow.SetOf(slow)) {
		t.Errorf("its name picks %v", got)
	}
}

func TestFramesAreAsWideAsTheirValues(t *testing.T) {
	calls := cubetest.New("main(a(c) b)", 1, 1).Calls
	flame := Flame{
		Tops:     []cube.ID{0},
		Children: func(call cube.ID) []cube.ID { return slices.Collect(calls.Children(call)) },
		Value:    func(call cube.ID) float64 { return []float64{100, 50, 10, 25}[call] },
	}
	want := []frame{{0, 0, 0, 400}, {1, 1, 0, 200}, {3, 1, 200, 100}, {2, 2, 0, 40}}
	if got := flame.layout(400); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestATopologyIsFoldedOrSliced(t *testing.T) {
	cube222 := &cube.Topology{Dimensions: []cube.Dimension{{Size: 2}, {Size: 2}, {Size: 2}}}
	for location := range cube.ID(8) {
		cube222.Locations = append(cube222.Locations, location)
		cube222.Coordinates = append(cube222.Coordinates, location&1, location>>1&1, location>>2)
	}
	folded := Topology(cube222, ParseFold("x,y,x", cube222))
	if want := []int32{0, 1, 5, 6, 3, 4, 8, 9}; folded.Columns != 5 || !slices.Equal(folded.Cell, want) {
		t.Errorf("folded into %d columns at %v", folded.Columns, folded.Cell)
	}
	sliced := Topology(cube222, ParseFold("x,1,y", cube222))
	if !slices.Equal(sliced.Locations, []cube.ID{2, 3, 6, 7}) || !slices.Equal(sliced.Cell, []int32{0, 1, 2, 3}) {
		t.Errorf("the slice has %v at %v", sliced.Locations, sliced.Cell)
	}
}
