//go:build linux && amd64 && cgo

package collect

import (
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"cubist/cube"
	"cubist/measure/filter"
	"cubist/measure/settings"
)

// A sieve is the run's filter, with its verdicts on the regions of the catalogue.
type sieve struct {
	filter   *filter.Filter
	problem  error
	verdicts map[cube.ID]bool
}

var runSieve = sync.OnceValue(func() *sieve {
	s := &sieve{verdicts: map[cube.ID]bool{}}
	if run, _ := settings.Inherited(); len(run.FilterText) > 0 {
		s.filter, s.problem = filter.Parse(string(run.FilterText))
	} else if run.Filter != "" {
		s.filter, _, s.problem = filter.Read(filepath.Join(run.Dir, run.Filter))
	}
	return s
})

// excluded reports whether the run's filter drops a node's region. If so, the probe is told to stop timing it.
func (p *process) excluded(n *node, region cube.ID) bool {
	s, r := runSieve(), &p.catalogue.Regions[region]
	if s.problem != nil {
		p.warn("Nothing was filtered: " + s.problem.Error())
	}
	if s.filter == nil {
		return false
	}
	// Parameters and iterations go with the region that they divide.
	if n.kind == nodeParameter || r.Role == "dynamic" && r.File == "" && strings.HasPrefix(r.Name, "iteration") {
		parent := p.indexOf(&n.parent)
		return parent >= 0 && parent < len(p.paths) && p.paths[parent].hidden
	}
	verdict, known := s.verdicts[region]
	if !known {
		verdict = s.filter.Excludes(r)
		s.verdicts[region] = verdict
	}
	if verdict {
		stopTiming(n)
	}
	return verdict
}

// stopTiming sets the mode of a node that is not pinned, which the probe may be doing at this moment. Go has no atomic
// bytes, so it swaps the word that the mode is part of.
func stopTiming(n *node) {
	const inWord = unsafe.Offsetof(node{}.mode) % 4
	word := (*uint32)(unsafe.Add(unsafe.Pointer(&n.mode), -int(inWord)))
	for {
		old := atomic.LoadUint32(word)
		changed := old&^(0xff<<(8*inWord)) | modeExcluded<<(8*inWord)
		if uint8(old>>(8*inWord)) == modePinned || atomic.CompareAndSwapUint32(word, old, changed) {
			return
		}
	}
}
