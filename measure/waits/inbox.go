package waits

import "cubist/measure/otf2"

// An inbox finds a process's first unmatched receive with an envelope. It is a hash table with open addressing, which
// takes a third of the time of a map.
type inbox struct {
	slots []inboxSlot // a power of two, and at most half full
	used  int
}

type inboxSlot struct {
	envelope
	head int32 // vacant, None or an index
}

const vacant = -2

func (b *inbox) slot(e envelope) *inboxSlot {
	hash := (uint64(e.peer)<<32 ^ uint64(e.comm)<<20 ^ uint64(e.tag)) * 0x9E3779B97F4A7C15
	for i := int(hash>>33 ^ hash>>48); ; i++ {
		if s := &b.slots[i&(len(b.slots)-1)]; s.envelope == e || s.head == vacant {
			return s
		}
	}
}

// find returns nil for an envelope that was never inserted.
func (b *inbox) find(e envelope) (head *int32) {
	if b.used == 0 {
		return nil
	}
	if s := b.slot(e); s.head != vacant {
		return &s.head
	}
	return nil
}

func (b *inbox) insert(e envelope) (head *int32) {
	if 2*b.used >= len(b.slots) {
		b.grow()
	}
	s := b.slot(e)
	if s.head == vacant {
		*s = inboxSlot{e, otf2.None}
		b.used++
	}
	return &s.head
}

func (b *inbox) grow() {
	old := b.slots
	b.slots = make([]inboxSlot, max(8, 2*len(old)))
	for i := range b.slots {
		b.slots[i].head = vacant
	}
	for _, s := range old {
		if s.head != vacant {
			*b.slot(s.envelope) = s
		}
	}
}
