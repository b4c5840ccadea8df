package otf2

import (
	"encoding/binary"
	"math/bits"
)

// draftSize lets a byte index a draft, and a word be stored there, with no check of bounds.
const draftSize = 256 + 9

// A draft is a quick encoder for a few records of fixed fields. It stores whole words into room that is known to be there.
type draft struct {
	bytes *[draftSize]byte
	at    uint8
}

// draftAfter starts one in the spare capacity of some data.
func draftAfter(data encoder) draft {
	return draft{bytes: (*[draftSize]byte)(data[len(data):cap(data)])}
}

func (d draft) u8(value uint8) draft {
	d.bytes[d.at] = value
	return draft{d.bytes, d.at + 1}
}

func (d draft) u64(value uint64) draft {
	binary.LittleEndian.PutUint64(d.bytes[d.at:], value)
	return draft{d.bytes, d.at + 8}
}

// defined writes a compressed number other than the undefined one.
func (d draft) defined(value uint64) draft {
	size := uint8(bits.Len64(value)+7) / 8
	d.bytes[d.at] = size
	binary.LittleEndian.PutUint64(d.bytes[int(d.at)+1:], value)
	return draft{d.bytes, d.at + 1 + size}
}

func (d draft) c64(value uint64) draft {
	if value == undefined {
		return d.u8(allOnes)
	}
	return d.defined(value)
}

func (d draft) c32(value uint32) draft {
	if value == undefined32 {
		return d.u8(allOnes)
	}
	return d.defined(uint64(value))
}

// fields writes those of an event, apart from a list at their end.
func (d draft) fields(e *Event) draft {
	for _, f := range layouts[e.Kind] {
		var number uint32
		switch f {
		case fOp:
			d = d.u8(uint8(e.Op))
			continue
		case fParadigm:
			d = d.u8(uint8(e.Paradigm))
			continue
		case fMode:
			d = d.u8(e.Mode)
			continue
		case fBytes:
			d = d.c64(e.Bytes)
			continue
		case fReceived:
			d = d.c64(e.Received)
			continue
		case fID:
			d = d.c64(e.ID)
			continue
		case fInt:
			d = d.c64(uint64(e.Int))
			continue
		case fStop:
			d = d.u64(uint64(e.Stop))
			continue
		case fValues, fArguments:
			continue
		case fRegion:
			number = uint32(e.Region)
		case fComm:
			number = uint32(e.Comm)
		case fPeer:
			number = uint32(e.Peer)
		case fTag:
			number = e.Tag
		case fID32:
			number = uint32(e.ID)
		case fOrder:
			number = e.Order
		case fCount:
			number = e.Count
		case fFlags:
			number = e.Flags
		case fWindow:
			number = uint32(e.Window)
		case fGroup:
			number = uint32(e.Group)
		case fMetric:
			number = uint32(e.Metric)
		case fParam:
			number = uint32(e.Param)
		case fContext:
			number = uint32(e.Context)
		case fText:
			number = uint32(e.Text)
		case fHandle:
			number = e.Handle
		}
		d = d.c32(number)
	}
	return d
}
