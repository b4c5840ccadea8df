// Package mesh lets the partitions of a replay exchange messages, in rounds that all of them take together.
//
// No partition ever waits for a particular message, only for the end of a round, so no trace can make it hang.
package mesh

import (
	"math"
	"unsafe"
)

// A Link joins a partition to all others. It is all that a replay needs from a network.
type Link interface {
	// Self is the partition's number, from 0 to Size()-1.
	Self() int
	Size() int
	// Exchange takes one round: it gives out[i] to partition i and returns what each partition sent, aligned to
	// 8 bytes, and the least of their votes. The caller reads in only until its next call, and leaves out alone until
	// that call has returned.
	Exchange(out [][]byte, vote int64) (in [][]byte, least int64, err error)
}

// The votes of a loop that runs until no partition has anything to do.
const (
	Busy int64 = 0
	Idle int64 = math.MaxInt64
)

// A Peer is a partition's end of a link. After an error its rounds are empty and all vote Idle, so every loop ends.
type Peer struct {
	link       Link
	Self, Size int
	Err        error
}

// Join returns the peer on a link.
func Join(link Link) *Peer { return &Peer{link: link, Self: link.Self(), Size: link.Size()} }

func (p *Peer) exchange(out [][]byte, vote int64) (in [][]byte, least int64) {
	if p.Err == nil {
		in, least, p.Err = p.link.Exchange(out, vote)
	}
	if p.Err != nil {
		return nil, Idle
	}
	return in, least
}

// Least returns the least vote of all partitions.
func (p *Peer) Least(vote int64) int64 {
	_, least := p.exchange(make([][]byte, p.Size), vote)
	return least
}

// Share returns the items of all partitions, in the order of the partitions. T must hold no pointers.
func Share[T any](p *Peer, items []T) (all []T) {
	out, own := make([][]byte, p.Size), cast[byte](append([]T(nil), items...))
	for i := range out {
		out[i] = own
	}
	in, _ := p.exchange(out, Idle)
	for _, bytes := range in {
		all = append(all, cast[T](bytes)...)
	}
	return all
}

// A Mailbox carries one type of message, which must hold no pointers.
type Mailbox[T any] struct {
	peer *Peer
	// While others read what the last round sent, the next one is filled.
	filling, sent [][]T
	bytes         [2][][]byte
	in            [][]T
	posted        int
}

// NewMailbox returns an empty mailbox.
func NewMailbox[T any](p *Peer) *Mailbox[T] {
	return &Mailbox[T]{
		peer: p, filling: make([][]T, p.Size), sent: make([][]T, p.Size),
		bytes: [2][][]byte{make([][]byte, p.Size), make([][]byte, p.Size)},
	}
}

// Post queues messages for the next round.
func (m *Mailbox[T]) Post(to int, messages ...T) {
	if len(messages) == 1 {
		m.filling[to] = append(m.filling[to], messages[0])
	} else {
		m.filling[to] = append(m.filling[to], messages...)
	}
	m.posted += len(messages)
}

// Posted returns the number of messages that wait for the next round.
func (m *Mailbox[T]) Posted() int { return m.posted }

// Swap takes a round. What it returns from each partition is valid until the peer's next round.
func (m *Mailbox[T]) Swap(vote int64) (in [][]T, least int64) {
	for to, messages := range m.filling {
		m.bytes[0][to], m.sent[to] = cast[byte](messages), m.sent[to][:0]
	}
	received, least := m.peer.exchange(m.bytes[0], vote)
	m.filling, m.sent, m.bytes[0], m.bytes[1] = m.sent, m.filling, m.bytes[1], m.bytes[0]
	m.in, m.posted = m.in[:0], 0
	for _, bytes := range received {
		m.in = append(m.in, cast[T](bytes))
	}
	return m.in, least
}

// Deliver takes a round, and passes on each message.
func (m *Mailbox[T]) Deliver(vote int64, receive func(*T)) (least int64) {
	in, least := m.Swap(vote)
	for _, messages := range in {
		for i := range messages {
			receive(&messages[i])
		}
	}
	return least
}

// streamRound is how many messages a stream holds at a time.
const streamRound = 1 << 14

// Stream carries any number of messages in bounded memory. Calls of receive come during those of post, and afterwards.
func Stream[T any](p *Peer, produce func(post func(to int, message T)), receive func(*T)) {
	m := NewMailbox[T](p)
	produce(func(to int, message T) {
		if m.Post(to, message); m.posted == streamRound {
			m.Deliver(Busy, receive)
		}
	})
	for m.Deliver(Idle, receive) != Idle {
	}
}

func cast[To, From any](from []From) []To {
	if len(from) == 0 {
		return nil
	}
	size := uintptr(len(from)) * unsafe.Sizeof(from[0]) / unsafe.Sizeof(*new(To))
	return unsafe.Slice((*To)(unsafe.Pointer(&from[0])), size)
}
