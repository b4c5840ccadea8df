package tracing

import (
	"cmp"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"cubist/cube"
	"cubist/cube/pieces"
	"cubist/measure/otf2"
)

// An assembly is the definitions of a trace in the making.
type assembly struct {
	otf2.Definitions
	members  []*member
	mappings []otf2.Mapping

	hosts      map[string]otf2.NodeID
	regions    map[pieces.RegionKey]otf2.RegionID
	strings    map[string]otf2.StringID
	parameters map[otf2.Parameter]otf2.ParameterID
	counters   map[string]otf2.CounterID
	metrics    map[string]otf2.MetricID
	groups     map[string]otf2.GroupID
	comms      map[commKey]otf2.CommID
	windows    map[windowKey]otf2.WindowID

	regionTables map[*Part][]otf2.RegionID
	groupTables  map[groupsKey][]otf2.GroupID
}

// Assemble writes the definitions and the anchor of an experiment directory's trace, as far as its parts go.
func Assemble(dir string) error {
	parts, err := readParts(dir)
	members, leftOut := arrange(parts)
	if err != nil || members == nil {
		return err
	}
	a := assemble(members)
	if err := otf2.WriteDefinitions(Anchor(dir), &a.Definitions, a.mappings); err != nil {
		return err
	}
	for _, m := range leftOut {
		for _, t := range m.Threads {
			_ = os.Remove(otf2.EventFile(Anchor(dir), t.Number)) // nothing refers to it
		}
	}
	return nil
}

func assemble(members []*member) *assembly {
	a := &assembly{
		members: members, Creator: "cubist", Strings: []string{""}, strings: map[string]otf2.StringID{"": 0},
		Nodes: []otf2.Node{{Name: "Linux", Class: "machine", Parent: otf2.None}}, hosts: map[string]otf2.NodeID{},
		regions: map[pieces.RegionKey]otf2.RegionID{}, parameters: map[otf2.Parameter]otf2.ParameterID{},
		counters: map[string]otf2.CounterID{}, metrics: map[string]otf2.MetricID{}, groups: map[string]otf2.GroupID{},
		comms: map[commKey]otf2.CommID{}, windows: map[windowKey]otf2.WindowID{},
		regionTables: map[*Part][]otf2.RegionID{}, groupTables: map[groupsKey][]otf2.GroupID{},
	}
	a.setClock(alignClocks(members))
	a.setProperties()
	for _, m := range members {
		a.addProcess(m)
	}
	for _, m := range members {
		if m.world != nil && m.Rank == 0 {
			a.addWorld(m.world)
		}
		a.mappings = append(a.mappings, slices.Repeat([]otf2.Mapping{a.mapping(m)}, len(m.Threads))...)
	}
	return a
}

func (a *assembly) setClock(reference *clock) {
	a.Clock = otf2.Clock{TicksPerSecond: int64(math.Round(reference.part.rate() * 1e9)), Start: math.MaxInt64}
	for _, m := range a.members {
		if !m.isMissing() {
			a.Clock.Start = min(a.Clock.Start, m.clock.correct(m.Started))
			a.Clock.End = max(a.Clock.End, m.clock.correct(m.Latest))
		}
	}
	a.Clock.Date = time.Unix(0, reference.part.date(a.Clock.Start))
}

func (a *assembly) addProcess(m *member) {
	host := "unknown"
	if !m.isMissing() {
		host = m.part.Host
	}
	process := otf2.Process{Name: "Process", Node: intern(a.hosts, host, &a.Nodes, otf2.Node{Name: host, Class: "node"})}
	if m.MPI {
		process.Name = "MPI Rank " + strconv.Itoa(m.Rank)
	} else if len(a.members) > 1 {
		process.Name += " " + strconv.Itoa(len(a.Processes))
	}
	byNumber := func(a, b Thread) int { return cmp.Compare(a.Number, b.Number) }
	sorted := slices.SortedFunc(slices.Values(m.Threads), byNumber)
	for _, t := range m.Threads {
		at, _ := slices.BinarySearchFunc(sorted, t, byNumber)
		m.locations = append(m.locations, otf2.LocationID(len(a.Locations)+at))
	}
	for _, t := range sorted {
		a.Locations = append(a.Locations, otf2.Location{
			Number: t.Number, Name: t.Name, Type: otf2.Thread, Process: otf2.ProcessID(len(a.Processes)), Events: t.Events,
		})
	}
	a.Processes = append(a.Processes, process)
}

func (a *assembly) mapping(m *member) (mapping otf2.Mapping) {
	if m.isMissing() {
		return mapping
	}
	mapping.Regions, mapping.Offsets = a.regionsOf(m.part), m.clock.offsets
	if m.world != nil {
		a.mapMPI(m, &mapping)
	}
	a.mapThreads(m, &mapping)
	for _, s := range m.Strings {
		mapping.Strings = append(mapping.Strings, intern(a.strings, s, &a.Strings, s))
	}
	for _, p := range m.Parameters {
		mapping.Parameters = append(mapping.Parameters, intern(a.parameters, p, &a.Parameters, p))
	}
	if len(m.Counters) > 0 {
		mapping.Metrics = []otf2.MetricID{a.metric(m.Counters)}
	}
	// Its later events may have IDs that are defined later still. Readers would take one that no table has as global.
	if m.Ending == Unfinished {
		const spare = 256
		mapping.Regions, mapping.Comms = padded(slices.Clip(mapping.Regions), spare), padded(mapping.Comms, spare)
		mapping.Windows, mapping.Groups = padded(mapping.Windows, spare), padded(slices.Clip(mapping.Groups), spare)
	}
	return mapping
}

func (a *assembly) metric(names []string) otf2.MetricID {
	var metric otf2.Metric
	for _, name := range names {
		metric.Counters = append(metric.Counters, intern(a.counters, name, &a.Counters, otf2.Counter{
			Name: name, Description: "A PAPI counter", Unit: "#", Source: otf2.PAPICounter, Type: otf2.TypeUint64,
		}))
	}
	return intern(a.metrics, strings.Join(names, ","), &a.Metrics, metric)
}

func (a *assembly) regionsOf(part *Part) []otf2.RegionID {
	if a.regionTables[part] == nil {
		for _, r := range part.Regions {
			a.regionTables[part] = append(a.regionTables[part], intern(a.regions, pieces.KeyOf(r), &a.Regions, regionOf(r)))
		}
	}
	return a.regionTables[part]
}

func regionOf(r cube.Region) otf2.Region {
	return otf2.Region{
		Name: r.Name, Canonical: r.MangledName, File: r.File, BeginLine: r.Begin, EndLine: r.End,
		Role: RoleOf(r), Paradigm: named(r.Paradigm, otf2.Kokkos, otf2.User),
	}
}

// RoleOf returns the role that a region has in a trace. OTF2 has one for all kinds of user regions.
func RoleOf(r cube.Region) otf2.Role {
	return named(strings.ReplaceAll(r.Role, "_", " "), otf2.RoleFileIOMetadata, otf2.RoleCode)
}

// named returns the value of an enumeration that has a name, or else a fallback.
func named[T interface {
	~uint8
	String() string
}](name string, last, fallback T) T {
	for value := T(0); value <= last; value++ {
		if value.String() == name {
			return value
		}
	}
	return fallback
}
