package remap

import (
	"sync"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
)

// computed is the values of a metric that this package works out. Besides answering questions, it has exclusive rows.
type computed struct {
	cube.Values
	rows func() (*cube.Stored, error)
}

// onDemand returns values that are set up when they are first needed, because that takes a pass over other metrics.
func onDemand(build func() (*cube.Stored, error)) *computed {
	rows := sync.OnceValues(build)
	return &computed{deferred(rows), rows}
}

// Tables implements [cells.Tabler].
func (c *computed) Tables() (*cube.Stored, error) { return c.rows() }

// Cells implements [cells.Source].
func (c *computed) Cells() cells.Reader {
	rows, err := c.rows()
	if err != nil {
		return func(int32, int, []float64) ([]float64, error) { return nil, err }
	}
	return cells.Of(rows, cube.Float)
}

// deferred passes each question on to the values that it returns.
type deferred func() (*cube.Stored, error)

func (d deferred) ask(question func(*cube.Stored) (arrow.Vector, error)) (arrow.Vector, error) {
	rows, err := d()
	if err != nil {
		return arrow.Vector{}, err
	}
	return question(rows)
}

func (d deferred) ByCall(locations arrow.Set) (arrow.Vector, error) {
	return d.ask(func(s *cube.Stored) (arrow.Vector, error) { return s.ByCall(locations) })
}

func (d deferred) ByLocation(calls []arrow.Term) (arrow.Vector, error) {
	return d.ask(func(s *cube.Stored) (arrow.Vector, error) { return s.ByLocation(calls) })
}

func (d deferred) Total(calls []arrow.Term, locations arrow.Set) (arrow.Vector, error) {
	return d.ask(func(s *cube.Stored) (arrow.Vector, error) { return s.Total(calls, locations) })
}
