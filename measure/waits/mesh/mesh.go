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
	// So far: the rounds, and the bytes sent to other partitions.
	Rounds, Sent int64
}

// Join returns the peer on a link.
func Join(link Link) *Peer { return &Peer{link: link, Self: link.Self(), Size: link.Size()} }

func (p *Peer) exchange(out [][]byte, vote int64) (in [][]byte, least int64) {
	for to, bytes := range out {
		if to != p.Self {
			p.Sent += int64(len(bytes))
		}
	}
	if p.Rounds++; p.Err == nil {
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
		*m.Next(to) = messages[0]
		return
	}
	m.reserve(to, len(messages))
	m.filling[to] = append(m.filling[to], messages...)
	m.posted += len(messages)
}

// Next queues a message, which may hold anything, for the caller to fill.
func (m *Mailbox[T]) Next(to int) *T {
	m.reserve(to, 1)
	queue := &m.filling[to]
	*queue = (*queue)[:len(*queue)+1]
	m.posted++
	return &(*queue)[len(*queue)-1]
}

// reserve doubles a queue that lacks room. The small steps of append would leave four times its size as garbage.
func (m *Mailbox[T]) reserve(to, room int) {
	if queue := m.filling[to]; cap(queue)-len(queue) < room {
		m.filling[to] = append(make([]T, 0, max(2*len(queue), len(queue)+room)), queue...)
	}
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
	StreamWith(p, func() {}, produce, receive)
}

// StreamWith is a Stream that calls between after each round, where all partitions may take more rounds together.
func StreamWith[T any](p *Peer, between func(), produce func(post func(to int, message T)), receive func(*T)) {
	m, own, posted := NewMailbox[T](p), new(T), 0
	produce(func(to int, message T) {
		if to == p.Self {
			*own = message
			receive(own)
		} else {
			*m.Next(to) = message
		}
		// Own messages count too, or others would have to wait for the end of them.
		if posted++; posted%streamRound == 0 {
			m.Deliver(Busy, receive)
			between()
		}
	})
	for vote := Busy; vote != Idle; between() {
		vote = m.Deliver(Idle, receive)
	}
}

// Gather returns the items of all partitions to the first, in their order, and nil to the others.
func Gather[T any](p *Peer, items []T) (all []T) {
	counts := Share(p, []int{len(items)})
	next, total := make([]int, len(counts)), 0
	for from, n := range counts {
		next[from], total = total, total+n
	}
	if p.Self == 0 && total > 0 {
		all = make([]T, total)
	}
	m := NewMailbox[T](p)
	for vote := Busy; vote != Idle; {
		n := min(len(items), max(streamRound/p.Size, 64))
		m.Post(0, items[:n]...)
		if items, vote = items[n:], Idle; len(items) > 0 {
			vote = Busy
		}
		var in [][]T
		in, vote = m.Swap(vote)
		for from, part := range in {
			if len(part) > 0 {
				next[from] += copy(all[next[from]:], part)
			}
		}
	}
	return all
}

// Sum adds up the vectors of all partitions, which have the same length. Each partition adds one slice of them.
func Sum[T int64 | float64](p *Peer, own []T) []T {
	m := NewMailbox[T](p)
	slice := func(n int) []T { return own[len(own)*n/p.Size : len(own)*(n+1)/p.Size] }
	for to := range p.Size {
		m.Post(to, slice(to)...)
	}
	sum := make([]T, len(slice(p.Self)))
	in, _ := m.Swap(Idle)
	for _, part := range in {
		for i, v := range part {
			sum[i] += v
		}
	}
	if all := Share(p, sum); p.Err == nil {
		return all
	}
	return own
}

func cast[To, From any](from []From) []To {
	if len(from) == 0 {
		return nil
	}
	size := uintptr(len(from)) * unsafe.Sizeof(from[0]) / unsafe.Sizeof(*new(To))
	return unsafe.Slice((*To)(unsafe.Pointer(&from[0])), size)
}
