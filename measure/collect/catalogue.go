//go:build linux && amd64 && cgo

package collect

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"cubist/cube"
	"cubist/cube/names"
	"cubist/cube/pieces"
	"cubist/measure/symbols"
)

// A catalogue numbers the metrics, regions and call paths of all processes of a node.
type catalogue struct {
	sync.Mutex // guards it and the processes against the recorders of a trace
	pieces.Definitions
	modules   map[string]*symbols.Module
	regions   map[pieces.RegionKey]cube.ID
	functions map[functionKey]cube.ID
	calls     map[pieces.CallKey]cube.ID
}

type functionKey struct {
	module *symbols.Module
	start  uint64
}

func newCatalogue() *catalogue {
	return &catalogue{
		Metrics: slices.Clone(pieces.Basic), modules: map[string]*symbols.Module{}, functions: map[functionKey]cube.ID{},
		regions: map[pieces.RegionKey]cube.ID{}, calls: map[pieces.CallKey]cube.ID{},
	}
}

func (c *catalogue) metric(m pieces.Metric) int32 {
	at := slices.IndexFunc(c.Metrics, func(known pieces.Metric) bool { return known.Name == m.Name })
	if at < 0 {
		at, c.Metrics = len(c.Metrics), append(c.Metrics, m)
	}
	return int32(at)
}

func (c *catalogue) module(path string) *symbols.Module {
	if c.modules[path] == nil {
		c.modules[path] = symbols.Open(path)
	}
	return c.modules[path]
}

func (c *catalogue) region(r cube.Region) cube.ID {
	r.MangledName, r.Begin, r.End = cmp.Or(r.MangledName, r.Name), cmp.Or(r.Begin, -1), cmp.Or(r.End, -1)
	key := pieces.KeyOf(r)
	if _, known := c.regions[key]; !known {
		c.regions[key], c.Regions = cube.ID(len(c.Regions)), append(c.Regions, r)
	}
	return c.regions[key]
}

var (
	// The compiler makes these of the body of an OpenMP construct, which has a region of its own.
	outlined = regexp.MustCompile(`[._]omp_fn\.\d+|omp_outlined|omp_task_entry|omp\.reduction`)
	// Copies that the optimizer has specialized stand for the original.
	cloneSuffix = regexp.MustCompile(`(\.(constprop|isra|part|cold|lto_priv|llvm)(\.\d+)?)+$`)
)

// function returns the region of the function at an address, or [cube.None] for one that is no part of a call path.
func (c *catalogue) function(m *symbols.Module, address uint64) cube.ID {
	f := m.Function(address)
	key := functionKey{m, f.Start}
	if id, known := c.functions[key]; known {
		return id
	}
	c.functions[key] = cube.None
	if !outlined.MatchString(f.Name) {
		first, last := m.Extent(f)
		mangled := cloneSuffix.ReplaceAllString(f.Name, "")
		c.functions[key] = c.region(cube.Region{
			Name: names.Readable(mangled), MangledName: mangled, Paradigm: "compiler", Role: "function",
			File: cmp.Or(first.File, filepath.Base(m.Path)), Begin: first.Line, End: last,
		})
	}
	return c.functions[key]
}

func (c *catalogue) call(call pieces.Call) cube.ID {
	key := call.Key()
	if _, known := c.calls[key]; !known {
		c.calls[key], c.Calls = cube.ID(len(c.Calls)), append(c.Calls, call)
	}
	return c.calls[key]
}
