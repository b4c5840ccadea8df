package algebra

import (
	"sync"

	"cubist/cube"
)

// A Placement says where an input's call paths and locations are among those of all inputs. No two share a place.
type Placement struct{ Calls, Locations []cube.ID }

// Align lines experiments up as every operation does, and leaves their values alone. It returns an experiment without
// metrics that has all their call paths and locations, and the place of each input in it.
func Align(experiments ...*cube.Experiment) (*cube.Experiment, []Placement) {
	union, operands := &cube.Experiment{}, make([]*operand, len(experiments))
	for i, e := range experiments {
		operands[i] = &operand{Experiment: e, position: i}
	}
	var calls sync.WaitGroup
	calls.Go(func() { uniteCalls(union, operands) })
	uniteSystems(union, operands)
	union.Topologies = uniteTopologies(operands)
	calls.Wait()
	placements := make([]Placement, len(operands))
	for i, in := range operands {
		placements[i] = Placement{in.callTo, in.locationTo}
	}
	return union, placements
}
