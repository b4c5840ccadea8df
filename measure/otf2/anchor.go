package otf2

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
)

const (
	magic         = "OTF2"
	anchorFormat  = 3
	traceFormat   = 2
	posixFiles    = 1
	sionFiles     = 2
	uncompressed  = 1
	maxAnchorSize = 1 << 20
)

func (t *Trace) readAnchor() error {
	file, err := os.Open(t.Anchor)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxAnchorSize))
	if err != nil {
		return err
	}
	if problem := t.parseAnchor(&cursor{data: data}); problem != "" {
		return fmt.Errorf("%s: %s", t.Anchor, problem)
	}
	return nil
}

func (t *Trace) parseAnchor(c *cursor) (problem string) {
	mark := c.u8()
	c.big = c.u8() == bigEndian
	if mark != chunkMark || c.text() != magic {
		return "not the anchor file of an OTF2 trace"
	}
	format, events := c.u8(), c.u8()
	copy(t.Version[:], c.take(3))
	t.eventChunk, t.definitionChunk = int64(c.fixed(8)), int64(c.fixed(8))
	substrate, compression := c.u8(), c.u8()
	c.take(16) // The numbers of locations and definitions, which the definitions themselves tell.
	c.text()
	t.Creator, t.Description = c.text(), c.text()
	t.Properties = map[string]string{}
	if format >= 2 {
		for n := c.fixed(4); n > 0 && !c.short; n-- {
			name := c.text()
			t.Properties[name] = c.text()
		}
	}
	switch {
	case c.short:
		return "the anchor file is cut off"
	case events > traceFormat:
		return fmt.Sprintf("trace format %d is newer than cubist, which reads up to %d", events, traceFormat)
	case substrate == sionFiles:
		return "the trace is in SION containers, which cubist does not read; record it without SIONlib"
	case substrate != posixFiles:
		return "the trace was recorded without files"
	case compression > uncompressed:
		return "the trace is compressed with zlib, which OTF2 no longer supports"
	case min(t.eventChunk, t.definitionChunk) < minChunkSize || max(t.eventChunk, t.definitionChunk) > maxChunkSize:
		return "the anchor file is damaged: its chunk sizes are impossible"
	}
	return ""
}

func encodeAnchor(d *Definitions, definitionChunk, records int) []byte {
	e := encoder{chunkMark, littleEndian}.text(magic).u8(anchorFormat).u8(traceFormat).u8(3).u8(0).u8(0)
	e = e.u64(eventChunkSize).u64(uint64(definitionChunk)).u8(posixFiles).u8(uncompressed)
	e = e.u64(uint64(len(d.Locations))).u64(uint64(records)).text("").text(d.Creator).text(d.Description)
	e = e.u32(uint32(len(d.Properties)))
	for _, name := range slices.Sorted(maps.Keys(d.Properties)) {
		e = e.text(name).text(d.Properties[name])
	}
	return e.u64(rand.Uint64()).u32(0).u32(0).u8(endOfFile).u8(1).u8(0)
}
