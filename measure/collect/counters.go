//go:build linux && amd64 && cgo

package collect

// #include "layout.h"
import "C"

import (
	"fmt"
	"os"
	"strings"

	"cubist/cube/pieces"
)

var peakMemory = pieces.Metric{
	Name: "peak_memory", Title: "Peak memory", Unit: "bytes", Kind: pieces.Largest,
	Description: "The most memory that a process has had resident",
}

// readPeakMemory keeps the kernel's figure, which goes with the process.
func (p *process) readPeakMemory() {
	status, _ := os.ReadFile(p.procFile("status"))
	_, figure, _ := strings.Cut(string(status), "\nVmHWM:")
	var kibibytes float64
	if _, err := fmt.Sscan(figure, &kibibytes); err == nil {
		p.peakMemory = max(p.peakMemory, kibibytes*1024)
	}
}

// addCounters adds the process's counters and its peak memory to a sheet.
func (p *process) addCounters(s *sheet) {
	if len(p.paths) == 0 || p.paths[0].lost {
		return
	}
	s.add(p.locationOf[0], p.catalogue.metric(peakMemory), p.paths[0].call, p.peakMemory)
	for _, n := range p.allNotes {
		if n.kind == C.NOTE_COUNTER && n.value < C.MAX_COUNTERS {
			counter := pieces.Metric{Name: p.text(n.key), Unit: "occ", Description: "A PAPI counter", Kind: pieces.Count}
			p.addCounter(s, p.catalogue.metric(counter), int(n.value))
		}
	}
}

func (p *process) addCounter(s *sheet, metric int32, counter int) {
	for i, path := range p.paths {
		// A filtered node is not timed, but its counts go to its caller's call path like any hidden one's.
		if kind := p.nodes[i].kind; path.lost || kind == nodeBase || kind == nodeFrame || kind == nodeSample ||
			kind == nodeMetric {
			continue
		}
		// The visits before a function was throttled join the later ones in its caller.
		owner := int32(i)
		for p.nodes[owner].mode == C.MODE_THROTTLED && p.paths[owner].host >= 0 {
			owner = p.paths[owner].host
		}
		s.add(p.locationOf[path.thread], metric, p.paths[owner].call, float64(p.counters[i][counter]))
	}
}
