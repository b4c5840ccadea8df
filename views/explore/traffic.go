package explore

import (
	"cubist/arrow"
	"cubist/cube"
	"cubist/views/picture"
	"cubist/views/view"
)

// traffic draws who sent how much to whom. Messages are counted by rank alone, so no selection narrows them.
func (s *Session) traffic(l lens) *picture.Picture {
	system, canvas, selected := &s.e.System, s.canvas(view.System), s.selectedLocations()
	matrix := s.matrix(canvas, l)
	return s.remember(l.name("picture of traffic"), func() *picture.Picture {
		var ranks []int32
		for id := range selected.All() {
			ranks = append(ranks, system.Nodes[system.Locations[id].Group].Rank)
		}
		return matrix.Draw(canvas, s.view.Messages, arrow.SetOf(ranks...), func(ranks arrow.Set) arrow.Set {
			var locations []cube.ID
			for id := range system.Nodes {
				if node := &system.Nodes[id]; node.Group && ranks.Has(node.Rank) {
					locations = append(locations, system.Below(cube.ID(id))...)
				}
			}
			return arrow.SetOf(locations...)
		}, s.matrix(canvas, s.lenses[0]), s.matrix(canvas, s.lenses[len(s.lenses)-1]))
	}, matrix, canvas, s.view.Messages, selected)
}

func (s *Session) matrix(canvas picture.Canvas, l lens) *picture.Matrix {
	return s.remember(l.name("matrix"), func() *picture.Matrix {
		ranks := 0
		for _, node := range s.e.System.Nodes {
			if node.Group {
				ranks = max(ranks, int(node.Rank)+1)
			}
		}
		matrix := picture.NewMatrix(ranks, canvas)
		switch {
		case s.c == nil:
			matrix.Add(s.e.Traffic, 1)
		case l != plain:
			s.c.EachFlow(l.side(), matrix.Add)
		default:
			matrix.Differences = true
			s.c.EachFlow(s.c.Subject, matrix.Add)
			s.c.EachFlow(s.c.Baseline, func(flows []cube.Flow, weight float64) { matrix.Add(flows, -weight) })
		}
		return matrix
	}, canvas.Width, canvas.Height)
}

func (s *Session) amounts() []Choice {
	return []Choice{
		{Value: "bytes", Title: "Bytes", Chosen: !s.view.Messages},
		{Value: "messages", Title: "Messages", Chosen: s.view.Messages},
	}
}
