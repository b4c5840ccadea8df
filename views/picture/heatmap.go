package picture

import (
	"math"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/text"
)

// HeatMap wraps a stretch of the system's locations into rows. Rows hold whole processes and nodes where they can, so
// that like threads line up in columns.
func HeatMap(system *cube.System, stretch arrow.Range, canvas Canvas) *Grid {
	locations := system.Order[stretch.From:stretch.To]
	group := system.Locations[locations[0]].Group
	units := []int{1, len(system.Below(group))}
	if node := system.Parent[group]; node != cube.None {
		units = append(units, len(system.Below(node)))
	}
	perCell := 1
	for len(locations) > perCell*maxCells {
		perCell *= 2
	}
	cells := (len(locations) + perCell - 1) / perCell
	ideal := math.Sqrt(float64(cells) * max(1, canvas.Width-80) / max(1, canvas.Height-legendHeight))
	unit := 1
	for _, size := range units {
		if size%perCell == 0 && float64(size/perCell) <= 2.5*ideal {
			unit = size / perCell
		}
	}
	columns := unit
	for float64(columns)*math.Sqrt2 < ideal {
		columns *= 2
	}
	columns = min(columns, cells)

	g := &Grid{Columns: columns, Rows: (cells + columns - 1) / columns, Locations: locations, run: perCell}
	g.Cell = make([]int32, len(locations))
	for i := range g.Cell {
		g.Cell[i] = int32(i / perCell)
	}
	g.RowLabel = func(row int) string {
		first := system.Locations[locations[row*columns*perCell]].Group
		if node := system.Parent[first]; node != cube.None && len(system.Below(node)) == columns*perCell {
			first = node
		}
		return system.Nodes[first].Name
	}
	g.Detail = func(entry int) string {
		if node := system.Parent[system.Locations[locations[entry]].Group]; node != cube.None {
			return "on " + system.Nodes[node].Name
		}
		return ""
	}
	g.Caption = text.Count(len(locations), "location", "locations") + ", " + text.Whole(columns*perCell) + " in a row"
	if perCell > 1 {
		g.Caption += "; a cell shows the largest of " + text.Whole(perCell)
	}
	return g
}
