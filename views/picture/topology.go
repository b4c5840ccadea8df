package picture

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"cubist/cube"
)

// A Fold says for each dimension of a topology whether it runs [Across] or [Down], or else at which index it is sliced.
// Where several run the same way, the first is innermost and the others repeat it as tiles.
type Fold []int32

// The two directions.
const (
	Across int32 = -1
	Down   int32 = -2
)

// ParseFold reads a fold as in "x,y,3". For text that does not fit the topology it returns a fold that shows everything.
func ParseFold(text string, t *cube.Topology) Fold {
	words := strings.Split(text, ",")
	if len(words) != len(t.Dimensions) {
		return squareFold(t)
	}
	fold := make(Fold, len(words))
	for d, word := range words {
		index, err := strconv.ParseUint(word, 10, 31)
		switch {
		case word == "x":
			fold[d] = Across
		case word == "y":
			fold[d] = Down
		case err == nil && int32(index) < t.Dimensions[d].Size:
			fold[d] = int32(index)
		default:
			return squareFold(t)
		}
	}
	return fold
}

// squareFold lays each dimension along the side that is shorter so far.
func squareFold(t *cube.Topology) (fold Fold) {
	width, height := 1.0, 1.0
	for _, d := range t.Dimensions {
		if width < height || width == 1 {
			fold, width = append(fold, Across), width*float64(d.Size)
		} else {
			fold, height = append(fold, Down), height*float64(d.Size)
		}
	}
	return fold
}

// DimensionName returns what a dimension is called.
func DimensionName(t *cube.Topology, d int) string {
	return cmp.Or(t.Dimensions[d].Name, "Dimension "+strconv.Itoa(d+1))
}

// side returns the stride of each dimension that runs one way, the length of that side, and the dimensions' names.
func (f Fold) side(t *cube.Topology, direction int32) (strides []float64, length float64, names []string) {
	strides, length = make([]float64, len(f)), 1
	for d, role := range f {
		if role != direction || t.Dimensions[d].Size < 2 {
			continue
		}
		gap := float64(min(1, len(names))) // between tiles
		strides[d] = length + gap
		length = min(strides[d]*float64(t.Dimensions[d].Size)-gap, 1e15)
		names = append(names, DimensionName(t, d))
	}
	return strides, length, names
}

// Topology places the locations of a topology as a fold says.
func Topology(t *cube.Topology, fold Fold) *Grid {
	across, width, acrossNames := fold.side(t, Across)
	down, height, downNames := fold.side(t, Down)
	g, wrap := &Grid{}, math.Inf(1)
	var captions []string
	if acrossNames != nil {
		captions = append(captions, "→ "+strings.Join(acrossNames, " within "))
	}
	if downNames != nil {
		captions = append(captions, "↓ "+strings.Join(downNames, " within "))
	}
	if height == 1 && width > 64 {
		wrap = math.Exp2(math.Ceil(math.Log2(width) / 2))
		width, height = wrap, math.Ceil(width/wrap)
		captions = append(captions, fmt.Sprintf("wrapped after %.0f", wrap))
	}
	side := math.Sqrt(maxCells)
	perColumn := math.Ceil(width / min(2*side, max(side, maxCells/height)))
	g.Columns = int(math.Ceil(width / perColumn))
	perRow := math.Ceil(height / min(2*side, float64(maxCells/g.Columns)))
	g.Rows, g.Caption = int(math.Ceil(height/perRow)), strings.Join(captions, " · ")

	var entries []int32
	n := len(fold)
next:
	for entry, location := range t.Locations {
		x, y := 0.0, 0.0
		for d, at := range t.Coordinates[entry*n : entry*n+n] {
			if fold[d] >= 0 && fold[d] != at {
				continue next
			}
			x, y = x+across[d]*float64(at), y+down[d]*float64(at)
		}
		if x >= wrap {
			y = math.Floor(x / wrap)
			x -= y * wrap
		}
		column, row := max(0, min(g.Columns-1, int(x/perColumn))), max(0, min(g.Rows-1, int(y/perRow)))
		g.Locations, g.Cell = append(g.Locations, location), append(g.Cell, int32(row*g.Columns+column))
		entries = append(entries, int32(entry))
	}
	g.Detail = func(i int) string {
		return "at " + strings.ReplaceAll(fmt.Sprint(t.Coordinates[int(entries[i])*n:][:n]), " ", ", ")
	}
	return g
}
