package otf2

import (
	"errors"
	"fmt"
	"os"

	"cubist/cube/output"
)

// A Mapping tells readers how to understand a location's events. Each list is indexed by the IDs in those events, and
// may be empty if they are the global ones. Offsets need rising times, and at least two to have an effect.
type Mapping struct {
	Strings    []StringID
	Regions    []RegionID
	Groups     []GroupID
	Metrics    []MetricID
	Comms      []CommID
	Windows    []WindowID
	Parameters []ParameterID
	Offsets    []ClockOffset
}

// WriteDefinitions completes the trace whose events Writers have written, in this process or in others. The mappings
// are indexed like d.Locations, and may be fewer. A location without a file gets an empty one. Each file appears
// whole, and the anchor last, so it may be called again as the trace grows.
func WriteDefinitions(anchor string, d *Definitions, mappings []Mapping) error {
	global, err := describe(d)
	if err != nil {
		return err
	}
	locals, largest := make([]records, len(d.Locations)), global.largest
	for id := range locals {
		var m Mapping
		if id < len(mappings) {
			m = mappings[id]
		}
		m.Groups = global.groupTable(m.Groups)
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
	r.addTable(parameterSpace, m.Parameters)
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
