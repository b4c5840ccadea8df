//go:build linux && amd64 && cgo

package collect

import (
	"math"
	"slices"

	"cubist/cube/pieces"
)

// amountMetrics holds the metric of each of a node's amounts, in the order of the probe's enum amount.
var amountMetrics = []pieces.Metric{
	{Name: "bytes_sent", Unit: "bytes", Description: "Bytes sent", Kind: pieces.Count},
	{Name: "bytes_received", Unit: "bytes", Description: "Bytes received", Kind: pieces.Count},
	{Name: "bytes_put", Unit: "bytes", Description: "Bytes put into other ranks' memory", Kind: pieces.Count},
	{Name: "bytes_get", Unit: "bytes", Description: "Bytes fetched from other ranks' memory", Kind: pieces.Count},
	{Name: "io_bytes_read", Title: "Bytes read", Unit: "bytes", Description: "Read from files", Kind: pieces.Count},
	{Name: "io_bytes_written", Title: "Bytes written", Unit: "bytes", Description: "Written to files", Kind: pieces.Count},
	{Name: "hits", Title: "Hits", Unit: "occ", Description: "Samples that fell here", Kind: pieces.Count},
}

// mpiAmounts is how many of them every MPI program has, even where they are zero.
const mpiAmounts = 2

var estimatedTime = pieces.Metric{
	Name: "estimated_time", Title: "Estimated time", Unit: "sec", Kind: pieces.Duration,
	Description: "The part of the time that is an estimate, because only some visits of a tiny function were timed",
}

// A sheet holds the exclusive values of a process as of one moment.
type sheet struct {
	catalogue *catalogue
	rows      [][][]float64 // by location, metric and call; nil where all are zero
}

func (s *sheet) add(location int, metric int32, call int32, v float64) {
	if v == 0 {
		return
	}
	for int(metric) >= len(s.rows[location]) {
		s.rows[location] = append(s.rows[location], nil)
	}
	row := &s.rows[location][metric]
	if *row == nil {
		*row = make([]float64, len(s.catalogue.Calls))
	}
	(*row)[call] = s.catalogue.Metrics[metric].Kind.Combine((*row)[call], v)
}

// values reads the process as of some moment.
func (p *process) values(now int64, tick float64) *sheet {
	s := &sheet{p.catalogue, make([][][]float64, len(p.Threads))}
	exclusive, estimated := apportion(p.spans(now))
	for i := range estimated {
		estimated[i] = min(estimated[i], exclusive[i])
	}
	p.spreadSamples(exclusive, tick)
	p.addCounters(s)
	for i, path := range p.paths {
		if path.lost {
			continue
		}
		n, location := &p.nodes[i], p.locationOf[path.thread]
		add := func(metric int32, v float64) { s.add(location, metric, path.call, v) }
		if n.kind == nodeMetric {
			if sum := math.Float64frombits(uint64(n.amounts[0])); !math.IsNaN(sum) {
				add(p.catalogue.metric(p.userMetric(n)), sum)
			}
			continue
		}
		add(pieces.Time, exclusive[i]*tick)
		for kind, amount := range n.amounts {
			if amount != 0 || p.MPI && i == 0 && kind < mpiAmounts {
				add(p.catalogue.metric(amountMetrics[kind]), float64(amount))
			}
		}
		if path.hidden || !path.timed {
			continue
		}
		if estimated[i] > 0 {
			add(p.catalogue.metric(estimatedTime), estimated[i]*tick)
		}
		add(pieces.Visits, float64(n.visits))
		shortest, longest := float64(n.shortest), float64(n.longest)
		if n.timed == 0 && n.ticks < 0 { // its only visit is still open
			shortest = float64(now + int64(n.ticks))
			longest = shortest
		}
		if longest > 0 {
			add(pieces.MinTime, min(shortest, longest)*tick)
			add(pieces.MaxTime, longest*tick)
		}
	}
	return s
}

// userMetric describes the metric of a node. It keeps clear of the names of those that are measured.
func (p *process) userMetric(n *node) pieces.Metric {
	r := p.record[probeRegion](n.region)
	m := pieces.Metric{
		Name: p.text(r.name), Unit: p.text(r.file), Kind: pieces.Quantity, Description: "The sum of what the program reported",
	}
	if r.line == 1 {
		m.Kind = pieces.Count
	}
	taken := slices.Concat(pieces.Basic, amountMetrics, []pieces.Metric{estimatedTime, peakMemory, {Name: pieces.StoppedMetric}})
	if slices.ContainsFunc(taken, func(own pieces.Metric) bool { return own.Name == m.Name }) {
		m.Name = "user_" + m.Name
	}
	return m
}

// changes returns where a sheet differs from what a piece has for the process.
func (s *sheet) changes(piece *pieces.Piece, process int32, changes []pieces.Change) []pieces.Change {
	for location, rows := range s.rows {
		for metric := range s.catalogue.Metrics {
			var row []float64
			if metric < len(rows) {
				row = rows[metric]
			}
			cell := pieces.Cell{Process: process, Thread: int32(location), Metric: int32(metric)}
			for call := range max(len(row), len(piece.Calls)) {
				cell.Call = int32(call)
				if v := valueAt(row, call); v != piece.Value(cell) {
					changes = append(changes, pieces.Change{Cell: cell, Value: v})
				}
			}
		}
	}
	return changes
}

func valueAt(row []float64, call int) float64 {
	if call < len(row) {
		return row[call]
	}
	return 0
}
