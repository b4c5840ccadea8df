package otf2

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"cubist/cube/output"
)

// A Mapping tells readers how to understand a location's events. Each list is indexed by the IDs in those events, and
// may be empty if they are the global ones. Offsets need rising times, and at least two to have an effect.
type Mapping struct {
	Strings []StringID
	Regions []RegionID
	Groups  []GroupID
	Metrics []MetricID
	Comms   []CommID
	Windows []WindowID
	Offsets []ClockOffset
}

// WriteDefinitions completes the trace whose events Writers have written, in this process or in others. The mappings
// are indexed like d.Locations, and may be fewer. A location without a file gets an empty one. Each file appears
// whole, and the anchor last, so it may be called again as the trace grows.
func WriteDefinitions(anchor string, d *Definitions, mappings []Mapping) error {
	global, err := encodeDefinitions(d)
	if err != nil {
		return err
	}
	locals, largest := make([]records, len(d.Locations)), global.largest
	for id, m := range mappings {
		locals[id] = m.encode()
		largest = max(largest, locals[id].largest)
	}
	chunkSize := minChunkSize
	for chunkSize < chunkHeaderSize+largest+2 {
		chunkSize *= 2
	}
	if chunkSize > maxChunkSize {
		return fmt.Errorf("%s: a definition of %d bytes is too large for OTF2", anchor, largest)
	}
	for id, l := range d.Locations {
		if _, err = os.Stat(EventFile(anchor, l.Number)); errors.Is(err, os.ErrNotExist) {
			err = NewWriter(anchor, l.Number).Flush()
		}
		if err == nil {
			err = output.ReplaceWith(locationFile(anchor, l.Number, ".def"), locals[id].file(chunkSize))
		}
		if err != nil {
			return err
		}
	}
	if err := output.ReplaceWith(DefinitionFile(anchor), global.file(chunkSize)); err != nil {
		return err
	}
	return output.ReplaceWith(anchor, encodeAnchor(d, chunkSize, len(global.list)))
}

// records are encoded definitions.
type records struct {
	list    []encoder
	largest int
}

// definition starts a record, which add ends.
func definition(kind uint8) encoder { return encoder{kind, 0} }

func (r *records) add(e encoder) {
	e = e.sized(2)
	r.list, r.largest = append(r.list, e), max(r.largest, len(e))
}

func (r *records) file(chunkSize int) []byte {
	e, end := encoder(nil).chunkHeader(1, 0), chunkSize
	for _, record := range r.list {
		if len(e)+len(record)+2 > end {
			e, end = append(e, make([]byte, end-len(e))...).chunkHeader(1, 0), end+chunkSize
		}
		e = append(e, record...)
	}
	return e.u8(endOfFile).u8(1)
}

func (m Mapping) encode() (r records) {
	r.addTable(stringSpace, m.Strings)
	r.addTable(regionSpace, m.Regions)
	r.addTable(groupSpace, m.Groups)
	r.addTable(metricSpace, m.Metrics)
	r.addTable(commSpace, m.Comms)
	r.addTable(windowSpace, m.Windows)
	for _, o := range m.Offsets {
		r.add(definition(defClockOffset).u64(uint64(o.Time)).c64(uint64(o.Offset)).u64(0))
	}
	return r
}

func (r *records) addTable[ID ~int32](s space, ids []ID) {
	if len(ids) == 0 {
		return
	}
	e := definition(defMappingTable).u8(uint8(s)).c32(len(ids)).u8(0)
	for _, id := range ids {
		e = e.c64(uint64(uint32(id)))
	}
	r.add(e)
}

// A describer encodes global definitions, each after the strings that it needs.
type describer struct {
	records
	*Definitions
	known   map[string]int
	strings int
}

func (d *describer) addString(s string) int {
	d.add(definition(defString).c32(d.strings).text(s))
	d.known[s] = d.strings
	d.strings++
	return d.strings - 1
}

func (d *describer) str(s string) int {
	if id, known := d.known[s]; known {
		return id
	}
	return d.addString(s)
}

func encodeDefinitions(definitions *Definitions) (records, error) {
	d := describer{Definitions: definitions, known: map[string]int{}}
	date := uint64(undefined)
	if !d.Clock.Date.IsZero() {
		date = uint64(d.Clock.Date.UnixNano())
	}
	d.add(definition(defClock).c64(uint64(d.Clock.TicksPerSecond)).c64(uint64(d.Clock.Start)).
		c64(uint64(d.Clock.End - d.Clock.Start)).c64(date))
	for _, s := range d.Strings {
		d.addString(s)
	}
	d.str("")
	d.addSystem()
	d.addProgram()
	if err := d.addGroups(); err != nil {
		return records{}, err
	}
	d.addComms()
	d.addMetrics()
	return d.records, nil
}

func (d *describer) addSystem() {
	for id, n := range d.Nodes {
		d.add(definition(defNode).c32(id).c32(d.str(n.Name)).c32(d.str(n.Class)).c32(n.Parent))
	}
	for id, p := range d.Processes {
		d.add(definition(defProcess).c32(id).c32(d.str(p.Name)).u8(1 + bit(p.Accelerator)).c32(p.Node).c32(None))
	}
	for _, l := range d.Locations {
		d.add(definition(defLocation).c64(l.Number).c32(d.str(l.Name)).u8(uint8(l.Type)).c64(l.Events).c32(l.Process))
	}
}

func (d *describer) addProgram() {
	for id, a := range d.Attributes {
		d.add(definition(defAttribute).c32(id).c32(d.str(a.Name)).u8(uint8(a.Type)).c32(d.str(a.Description)))
	}
	for id, r := range d.Regions {
		d.add(definition(defRegion).c32(id).c32(d.str(r.Name)).c32(d.str(r.Description)).u8(0).c32(d.str(r.File)).
			c32(max(r.BeginLine, 0)).c32(max(r.EndLine, 0)).c32(d.str(cmp.Or(r.Canonical, r.Name))).
			u8(uint8(r.Role)).u8(uint8(r.Paradigm)).c32(0))
	}
	for id, p := range d.Parameters {
		d.add(definition(defParameter).c32(id).c32(d.str(p.Name)).u8(p.Type))
	}
	for id, c := range d.Contexts {
		d.add(definition(defContext).c32(id).c32(c.Region).c32(None).c32(c.Parent))
	}
}

// addGroups writes the CommLocations groups first, since the members of the others are indexes into them.
func (d *describer) addGroups() error {
	groups := d.withWorlds()
	ranks := map[Paradigm]map[LocationID]uint64{}
	for _, worlds := range []bool{true, false} {
		for id, g := range groups {
			if worlds != (g.Type == CommLocations) {
				continue
			}
			if worlds {
				ranks[g.Paradigm] = map[LocationID]uint64{}
			}
			e := definition(defGroup).c32(id).c32(d.str(g.Name)).u8(0).c32(len(g.Members))
			for i, member := range g.Members {
				number, known := ranks[g.Paradigm][member]
				if g.Type != CommGroup && member >= 0 && int(member) < len(d.Locations) {
					number, known = d.Locations[member].Number, true
				}
				if !known {
					return fmt.Errorf("group %d has location %d, which takes no part in %s", id, member, g.Paradigm)
				}
				if e = e.c64(number); worlds {
					ranks[g.Paradigm][member] = uint64(i)
				}
			}
			d.add(e.u8(uint8(g.Type)).u8(uint8(g.Paradigm)).c32(int(bit(g.GlobalRanks))))
		}
	}
	return nil
}

// withWorlds adds the missing CommLocations groups: for MPI each process's first location, and otherwise all.
func (d *describer) withWorlds() []Group {
	groups, has := slices.Clone(d.Groups), map[Paradigm]bool{}
	for _, g := range d.Groups {
		has[g.Paradigm] = has[g.Paradigm] || g.Type == CommLocations
	}
	for _, g := range d.Groups {
		if has[g.Paradigm] || g.Type != CommGroup && g.Type != CommSelf {
			continue
		}
		world, seen := Group{Type: CommLocations, Paradigm: g.Paradigm}, map[ProcessID]bool{}
		for id, l := range d.Locations {
			if g.Paradigm != MPI || !seen[l.Process] && !d.Processes[l.Process].Accelerator {
				world.Members, seen[l.Process] = append(world.Members, LocationID(id)), true
			}
		}
		slices.SortStableFunc(world.Members, func(a, b LocationID) int {
			return cmp.Compare(d.Locations[a].Process, d.Locations[b].Process)
		})
		groups, has[g.Paradigm] = append(groups, world), true
	}
	return groups
}

func (d *describer) addComms() {
	for id, c := range d.Comms {
		if c.Parent >= CommID(id) {
			c.Parent = None
		}
		if c.Inter {
			d.add(definition(defInterComm).c32(id).c32(d.str(c.Name)).c32(c.Group).c32(c.Remote).c32(c.Parent).c32(0))
		} else {
			d.add(definition(defComm).c32(id).c32(d.str(c.Name)).c32(c.Group).c32(c.Parent).c32(0))
		}
	}
	for id, w := range d.Windows {
		d.add(definition(defWindow).c32(id).c32(d.str(w.Name)).c32(w.Comm).c32(1))
	}
}

func (d *describer) addMetrics() {
	for id, c := range d.Counters {
		d.add(definition(defCounter).c32(id).c32(d.str(c.Name)).c32(d.str(c.Description)).u8(uint8(c.Source)).
			u8(uint8(c.Mode)).u8(uint8(c.Type)).u8(bit(!c.Binary)).c64(uint64(c.Exponent)).c32(d.str(c.Unit)))
	}
	for id, m := range d.Metrics {
		e := definition(defMetric).c32(id).u8(uint8(len(m.Counters)))
		for _, counter := range m.Counters {
			e = e.c32(counter)
		}
		const recordedByCPU = 2
		d.add(e.u8(uint8(m.Occurrence)).u8(recordedByCPU))
	}
}

func bit(set bool) uint8 {
	if set {
		return 1
	}
	return 0
}
