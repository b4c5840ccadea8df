package explore

import (
	"cubist/arrow"
	"cubist/cube"
	"cubist/views/picture"
	"cubist/views/view"
)

// traffic draws who sent how much to whom. Messages are counted by rank alone, so no selection narrows them.
func (s *Session) traffic() *picture.Picture {
	system, canvas, selected := &s.e.System, s.canvas(view.System), s.selectedLocations()
	matrix := s.remember("matrix", func() *picture.Matrix {
		ranks := 0
		for _, node := range system.Nodes {
			if node.Group {
				ranks = max(ranks, int(node.Rank)+1)
			}
		}
		return picture.NewMatrix(s.e.Traffic, ranks, canvas)
	}, canvas.Width, canvas.Height)
	return s.remember("picture of traffic", func() *picture.Picture {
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
		})
	}, matrix, canvas, s.view.Messages, selected)
}

func (s *Session) amounts() []Choice {
	return []Choice{
		{Value: "bytes", Title: "Bytes", Chosen: !s.view.Messages},
		{Value: "messages", Title: "Messages", Chosen: s.view.Messages},
	}
}
