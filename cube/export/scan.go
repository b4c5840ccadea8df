package export

import (
	"math"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cells"
)

// A batch is a run of the table's rows, all of one metric, as columns. A value that is undefined is NaN.
type batch struct {
	metric               int // position among the job's metrics
	calls, locations     []int32
	inclusive, exclusive []float64
}

// batchRows is the most rows in a batch.
const batchRows = 1 << 15

// scan reads the table in batches of at most size rows, turns each into a T on all cores, and hands those to use in
// order. A row takes about rowBytes in a T. Rows without a value other than zero are left out.
func scan[T any](j *job, size, rowBytes int, convert func(*batch, *T), use func(*T) error) error {
	type slot struct {
		batch
		scratch   []float64
		converted T
	}
	calls, locations := &j.e.Calls, len(j.e.System.Locations)
	total := int(calls.Tasks) * locations
	if size > locations {
		size -= size % locations // so that a compressed row is unpacked for one batch only
	}
	for position, id := range j.metrics {
		m := j.e.Metrics.List[id]
		if stored, ok := m.Values.(*cube.Stored); ok && len(stored.RowCall) == 0 {
			continue
		}
		read := cells.Of(m.Values, m.Kind)
		fill := func(chunk int, s *slot) error {
			if s.scratch == nil {
				s.scratch = make([]float64, 2*min(size, locations))
			}
			s.batch = batch{position, s.calls[:0], s.locations[:0], s.inclusive[:0], s.exclusive[:0]}
			for at, end := chunk*size, min(total, (chunk+1)*size); at < end; {
				call, from := cube.ID(at/locations), at%locations
				n := min(end-at, locations-from)
				exclusive, err := read(calls.Slot(call, false), from, s.scratch[:n:n])
				inclusive := exclusive
				if err == nil && !calls.IsLeaf(call) {
					inclusive, err = read(calls.Slot(call, true), from, s.scratch[n:2*n])
				}
				if err != nil {
					return err
				}
				s.add(call, from, inclusive, exclusive)
				at += n
			}
			if len(s.calls) > 0 {
				convert(&s.batch, &s.converted)
			}
			return nil
		}
		var failure error // of the output, which is not the metric's fault
		err := arrow.Pipeline((total+size-1)/size, size*rowBytes, fill, func(s *slot) error {
			if failure = j.ctx.Err(); failure == nil && len(s.calls) > 0 {
				failure = use(&s.converted)
			}
			return failure
		})
		if stored, ok := m.Values.(*cube.Stored); ok && failure == nil {
			err = stored.Blame(err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) add(call cube.ID, from int, inclusive, exclusive []float64) {
	for i, own := range exclusive {
		if whole := inclusive[i]; math.Abs(whole) > 0 || math.Abs(own) > 0 {
			b.calls, b.locations = append(b.calls, call), append(b.locations, int32(from+i))
			b.inclusive, b.exclusive = append(b.inclusive, whole), append(b.exclusive, own)
		}
	}
}
