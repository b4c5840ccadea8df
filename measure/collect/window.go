//go:build linux && amd64 && cgo

package collect

import (
	"os"
	"sync"
	"time"

	"cubist/cube/pieces"
	"cubist/measure/filter"
)

// runWindow returns the run's window, which `cubist run` has checked, or nil.
var runWindow = sync.OnceValue(func() *filter.Window {
	w, err := filter.ParseWindow(os.Getenv(filter.WindowVariable))
	if err != nil {
		return nil
	}
	return &w
})

// The edges of the window are a process's values as it opened and as it closed. The probe knows nothing of the window
// and the result is their difference, so calls that are open across an edge keep their paths and count in part.
type edges struct{ first, last *sheet }

// untilEdge returns how long it is until a process must be read, because the window opens or closes.
func (c *collector) untilEdge() time.Duration {
	w, until := runWindow(), time.Hour
	for _, p := range c.processes {
		switch {
		case w == nil || p.segment == nil || p.edges.last != nil:
		case p.edges.first == nil:
			until = min(until, w.From-p.sinceStart())
		default:
			until = min(until, w.To-p.sinceStart())
		}
	}
	return max(0, until)
}

// inWindow returns the part of a process's latest values that falls into the window.
func (p *process) inWindow(latest *sheet) *sheet {
	w, age := runWindow(), time.Duration(p.Seconds*float64(time.Second))
	if w == nil {
		return latest
	}
	switch e := &p.edges; {
	case e.first != nil:
	case w.From == 0:
		e.first = &sheet{}
	case age >= w.From:
		e.first = latest
	default:
		if p.State != pieces.Running {
			p.warn("A process recorded nothing, since it ended before the window began.")
		}
		return latest.since(latest)
	}
	if p.edges.last == nil && age >= w.To {
		p.edges.last = latest
	}
	if p.edges.last != nil {
		latest = p.edges.last
	}
	return latest.since(p.edges.first)
}

// since returns what has been added to a sheet. Extremes cannot be subtracted, so they cover earlier visits too.
func (s *sheet) since(earlier *sheet) *sheet {
	added := &sheet{catalogue: s.catalogue, rows: make([][][]float64, len(s.rows))}
	for location, rows := range s.rows {
		growth := func(metric int32, call int) float64 {
			return valueAt(s.row(location, metric), call) - valueAt(earlier.row(location, metric), call)
		}
		for metric := range int32(len(rows)) {
			kind := s.catalogue.Metrics[metric].Kind
			for call, v := range rows[metric] {
				if kind.Adds() {
					v = kind.Growth(valueAt(earlier.row(location, metric), call), v)
				} else if (metric == pieces.MinTime || metric == pieces.MaxTime) && growth(pieces.Time, call) <= 0 {
					continue
				}
				added.add(location, metric, int32(call), v)
			}
		}
	}
	return added
}

func (s *sheet) row(location int, metric int32) []float64 {
	if location < len(s.rows) && int(metric) < len(s.rows[location]) {
		return s.rows[location][metric]
	}
	return nil
}
