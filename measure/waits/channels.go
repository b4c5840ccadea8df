package waits

import "cubist/measure/otf2"

// An envelope says which messages match. Its peer is the master thread of the other process.
type envelope struct {
	peer otf2.LocationID
	comm otf2.CommID
	tag  uint32
}

// A channel is an envelope with which a process sends or receives.
type channel struct {
	envelope
	head int32 // its first unmatched receive, or None
}

// channels numbers those of a process. It is a hash table with open addressing, which takes a third of the time of a map.
type channels struct {
	list  []channel
	slots []int32 // one more than an index; a power of two, and at most half full
}

func (c *channels) slot(e envelope) *int32 {
	hash := (uint64(e.peer)<<32 ^ uint64(e.comm)<<20 ^ uint64(e.tag)) * 0x9E3779B97F4A7C15
	for i := int(hash>>33 ^ hash>>48); ; i++ {
		if s := &c.slots[i&(len(c.slots)-1)]; *s == 0 || c.list[*s-1].envelope == e {
			return s
		}
	}
}

// find returns nil for an envelope that has no number.
func (c *channels) find(e envelope) *channel {
	if len(c.list) > 0 {
		if s := *c.slot(e); s > 0 {
			return &c.list[s-1]
		}
	}
	return nil
}

func (c *channels) number(e envelope) int32 {
	if 2*len(c.list) >= len(c.slots) {
		c.slots = make([]int32, max(16, 2*len(c.slots)))
		for i := range c.list {
			*c.slot(c.list[i].envelope) = int32(i + 1)
		}
	}
	s := c.slot(e)
	if *s == 0 {
		c.list = append(c.list, channel{e, otf2.None})
		*s = int32(len(c.list))
	}
	return *s - 1
}
