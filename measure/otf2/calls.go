package otf2

import "encoding/binary"

// A Call is an Enter or a Leave that has no attributes.
type Call struct {
	Time   Time
	Region RegionID
	Kind   Kind
}

// NextCalls is for one who reads all events, most of which enter or leave. It fills calls with as many of those as it
// can quickly, and also returns the event that follows them as Next does. That may be another Enter or Leave.
func (r *Reader) NextCalls(calls []Call) (n int, then *Event) {
	for at, last := r.at, r.event.Time; n < len(calls) && at < r.quick; n++ {
		bytes := (*[windowSize]byte)(r.data[at : at+windowSize])
		time, used, record := last, uint8(0), binary.LittleEndian.Uint64(bytes[:])
		if uint8(record) == timestampMark {
			raw := Time(binary.LittleEndian.Uint64(bytes[1:]))
			if time = r.clock.correct(raw); time < last || raw <= r.clock.from || raw > r.clock.to {
				break
			}
			used, record = 9, binary.LittleEndian.Uint64(bytes[9:])
		}
		kind, size := Kind(record), uint8(record>>8)
		if kind&^1 != Enter {
			return n, r.nextOther(time, kind, window{bytes: bytes, at: used + 1})
		}
		number := record >> 16 & lowBytes[size&15]
		if size > 4 || number >= uint64(len(r.regions)) || r.regions[number] == None {
			break
		}
		c := &calls[n]
		c.Time, c.Region, c.Kind = time, RegionID(r.regions[number]), kind
		at, last = at+int(used+2+size), time
		r.at, r.event.Time = at, time
	}
	return n, r.Next()
}
