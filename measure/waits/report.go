package waits

import (
	"io"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubex"
	"cubist/cube/pieces"
	"cubist/measure/otf2"
	"cubist/measure/waits/evidence"
)

// A Report is the result of an analysis. Its locations have the IDs that they have in the trace.
type Report struct {
	*cube.Experiment
	Evidence evidence.Evidence
	Events   int64
	Loads    []Load // by partition
}

// A Load is the work of one partition, and the bytes that it sent to others.
type Load struct{ Processes, Events, Waits, Rounds, Sent int64 }

// Write writes a .cubex file that also holds the evidence.
func (r *Report) Write(w io.Writer) error {
	if err := r.Evidence.Write(w); err != nil {
		return err
	}
	e := *r.Experiment
	if remarks := r.Evidence.Remarks; len(remarks) > 0 {
		e.Attrs = append(cube.Attrs{{Key: pieces.RemarksKey, Value: strings.Join(remarks, " ")}}, e.Attrs...)
	}
	return cubex.Write(w, &e)
}

func newReport(trace *otf2.Trace, calls *callTree, all *table, total *tally, found evidence.Evidence) *Report {
	e := &cube.Experiment{
		System: System(trace), Topologies: topologies(trace), Format: "OTF2",
		Attrs: cube.Attrs{{Key: "Creator", Value: "cubist analyze"}},
	}
	parents, regions, placed := []cube.ID{}, []cube.ID{}, map[otf2.RegionID]cube.ID{}
	for _, n := range calls.nodes[nowhere+1:] {
		if _, known := placed[n.region]; !known {
			placed[n.region], e.Regions = cube.ID(len(e.Regions)), append(e.Regions, Region(calls.regions[n.region]))
		}
		parents, regions = append(parents, n.parent.inReport()), append(regions, placed[n.region])
	}
	e.Calls = cube.NewCalls(parents, regions)

	has := [...]bool{
		always:    true,
		ofMPI:     len(trace.World(otf2.MPI)) > 0 || total[messages]+total[meetings] > 0,
		ofThreads: total[teams] > 0,
	}
	parents, ids := nil, map[metric]cube.ID{noMetric: cube.None}
	for m := noMetric + 1; m < inactive; m++ {
		if d := definitions[m]; has[d.family] {
			ids[m], parents = cube.ID(len(parents)), append(parents, ids[d.parent])
			e.Metrics.List = append(e.Metrics.List, &cube.Metric{
				Name: d.name, Title: d.title, Unit: d.unit, Type: cube.Exclusive, Kind: d.kind(),
				Values: all.stored(m, &e.Calls, trace.Clock),
			})
		}
	}
	e.Metrics.Tree = cube.NewTree(parents)
	return &Report{Experiment: e, Evidence: found, Events: total[events]}
}

// stored turns the rows of a metric into seconds or integers, in place.
func (t *table) stored(m metric, calls *cube.Calls, clock otf2.Clock) *cube.Stored {
	s := &cube.Stored{Calls: calls, Kind: definitions[m].kind()}
	var rows []arrow.Cells
	for call, r := range t.rows[m] {
		if r == nil {
			continue
		}
		cells := arrow.CellsOf(r.values)
		for i, v := range r.values {
			if s.Kind.Integer {
				cells.Ints()[i] = int64(v)
			} else {
				r.values[i] = v / float64(clock.TicksPerSecond)
			}
		}
		s.RowCall, rows = append(s.RowCall, callID(call).inReport()), append(rows, cells)
	}
	shape := arrow.Shape{Rows: len(rows), Columns: t.width, Integer: s.Kind.Integer}
	s.Fields = []*arrow.Table{arrow.Decoded(shape, func(row, from int, scratch arrow.Cells) (arrow.Cells, error) {
		return rows[row].Slice(from, from+scratch.Len()), nil
	})}
	return s
}
