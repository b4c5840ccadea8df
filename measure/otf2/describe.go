package otf2

import (
	"cmp"
	"fmt"
	"slices"
)

// A describer encodes global definitions, each after the strings that it needs.
type describer struct {
	records
	*Definitions
	known   map[string]int
	strings int
	added   GroupID // How many CommLocations groups were put before the given groups.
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

func describe(definitions *Definitions) (*describer, error) {
	d := &describer{Definitions: definitions, known: map[string]int{}}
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
		return nil, err
	}
	d.addComms()
	d.addMetrics()
	return d, nil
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

// addGroups writes the groups. The members of a CommGroup are indexes into the CommLocations group before it.
func (d *describer) addGroups() error {
	worlds, ranks := d.missingWorlds(), map[Paradigm]map[LocationID]uint64{}
	d.added = GroupID(len(worlds))
	for id, g := range append(worlds, d.Groups...) {
		if g.Type == CommLocations {
			ranks[g.Paradigm] = map[LocationID]uint64{}
		}
		e := definition(defGroup).c32(id).c32(d.str(g.Name)).u8(0).c32(len(g.Members))
		for i, member := range g.Members {
			number, known := ranks[g.Paradigm][member]
			if g.Type != CommGroup && member >= 0 && int(member) < len(d.Locations) {
				number, known = d.Locations[member].Number, true
			}
			if !known {
				return fmt.Errorf("group %q has location %d, which takes no part in %s", g.Name, member, g.Paradigm)
			}
			if e = e.c64(number); g.Type == CommLocations {
				ranks[g.Paradigm][member] = uint64(i)
			}
		}
		d.add(e.u8(uint8(g.Type)).u8(uint8(g.Paradigm)).c32(int(bit(g.GlobalRanks))))
	}
	return nil
}

// missingWorlds makes the CommLocations groups that d lacks: for MPI each process's first location, and otherwise all.
func (d *describer) missingWorlds() (worlds []Group) {
	has := map[Paradigm]bool{}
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
		worlds, has[g.Paradigm] = append(worlds, world), true
	}
	return worlds
}

// group is the number that a group has in the file.
func (d *describer) group(id GroupID) GroupID {
	if id == None {
		return None
	}
	return id + d.added
}

// groupTable turns a location's mapping of groups into one to their numbers. Only events on windows name groups.
func (d *describer) groupTable(ids []GroupID) (numbers []GroupID) {
	if len(ids) == 0 && len(d.Windows) > 0 && d.added > 0 {
		for id := range GroupID(len(d.Groups)) {
			numbers = append(numbers, d.group(id))
		}
	}
	for _, id := range ids {
		numbers = append(numbers, d.group(id))
	}
	return numbers
}

func (d *describer) addComms() {
	for id, c := range d.Comms {
		if c.Parent >= CommID(id) {
			c.Parent = None
		}
		if c.Group, c.Remote = d.group(c.Group), d.group(c.Remote); c.Inter {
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
