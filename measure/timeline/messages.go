package timeline

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"cubist/measure/otf2"
)

// A Message goes from one location to another. A one-sided transfer starts and ends at its call.
type Message struct {
	Transfer       Transfer
	From, To       otf2.LocationID
	Sent, Received Time
	Bytes          uint64
	Tag            uint32
	Comm           otf2.CommID
}

type routeKey struct {
	from, to otf2.ProcessID
	comm     otf2.CommID
}

// A route holds the messages from one process to another in one communicator. They are matched when first shown.
type route struct {
	sends, receives *ends
	mates           []int32 // the receive of each send, or -1; nil if they have the same positions
	ahead, behind   Time    // the most that a receive lies before and after its send
}

// Messages returns the messages of some locations that touch a window. Where they are too dense to tell apart, or
// more than the limit, it leaves out those of the busiest pairs, and reports that.
func (x *Index) Messages(locations []otf2.LocationID, window *Window, limit int) (messages []Message, omits bool) {
	const spacing = 8 // the fewest columns for each message of a pair
	type candidate struct {
		*link
		own   otf2.LocationID
		count int
	}
	var candidates []candidate
	from, to := window.ticks()
	for _, id := range locations {
		if t := x.track(id); t != nil {
			for _, l := range t.links {
				first, last := l.ends.between(from, to+1)
				if n := last - first; n > 0 && window.isBurst(n, l.ends.at(first).time, l.ends.at(last-1).time) {
					omits = true
				} else {
					candidates = append(candidates, candidate{l, id, n})
				}
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.count, b.count) })
	seen, before := map[routeKey]bool{}, 0 // before counts the messages of the pairs that are clearly less busy
	for i, c := range candidates {
		if i > 0 && c.count > 2*candidates[i-1].count {
			before = len(messages)
		}
		if c.count*spacing > window.Columns || len(messages) > limit {
			return messages[:before], true // some of equally busy pairs would look like a pattern
		}
		key := routeKey{x.Locations[c.own].Process, x.Locations[c.peer].Process, c.comm}
		if c.transfer == receive {
			key.from, key.to = key.to, key.from
		}
		if c.transfer == Put || c.transfer == Get {
			messages = c.appendOneSided(messages, from, to)
		} else if !seen[key] {
			seen[key], messages = true, x.route(key).appendMessages(messages, key.comm, from, to)
		}
	}
	if len(messages) > limit {
		return messages[:before], true
	}
	return messages, omits
}

// isBurst reports whether so many lines between two times would merge into one block.
func (w *Window) isBurst(lines int, from, to Time) bool {
	const few, spacing = 12, 3
	return lines > few && float64(lines*spacing) > w.X(to)-w.X(from)
}

func (l *link) appendOneSided(messages []Message, from, to Time) []Message {
	for _, e := range l.ends.within(l.ends.between(from, to+1)) {
		m := Message{Transfer: l.transfer, From: e.location, To: l.peer, Sent: e.time, Received: e.time, Bytes: e.number, Comm: l.comm}
		if l.transfer == Get {
			m.From, m.To = m.To, m.From
		}
		messages = append(messages, m)
	}
	return messages
}

func (r *route) appendMessages(messages []Message, comm otf2.CommID, from, to Time) []Message {
	for i, s := range r.sends.within(r.sends.between(from-r.behind, to+r.ahead+1)) {
		if e, found := r.mate(i); found && max(s.time, e.time) >= from && min(s.time, e.time) <= to {
			messages = append(messages, Message{Send, s.location, e.location, s.time, e.time, s.number, s.tag, comm})
		}
	}
	return messages
}

// mate returns the receive of a send.
func (r *route) mate(send int) (e end, found bool) {
	if r.mates != nil {
		send = int(r.mates[send])
	}
	if send < 0 || send >= r.receives.count {
		return e, false
	}
	return r.receives.at(send), true
}

// route is empty until both of its processes have been read.
func (x *Index) route(key routeKey) *route {
	match, known := x.routes.Load(key)
	if !known {
		unread := func(id otf2.LocationID) bool { return x.track(id) == nil }
		if slices.ContainsFunc(x.Processes[key.from].Locations, unread) || slices.ContainsFunc(x.Processes[key.to].Locations, unread) {
			return &route{sends: new(ends), receives: new(ends)}
		}
		match, _ = x.routes.LoadOrStore(key, sync.OnceValue(func() *route { return x.match(key) }))
	}
	return match.(func() *route)()
}

func (x *Index) match(key routeKey) *route {
	r := &route{sends: x.ends(key.from, key.to, key.comm, Send), receives: x.ends(key.to, key.from, key.comm, receive)}
	if !r.pairUp() {
		r.matchByTag()
		r.pairUp()
	}
	return r
}

// pairUp finds how far receives lie from their sends. It gives up if they cannot have the same positions after all.
func (r *route) pairUp() bool {
	r.ahead, r.behind = 0, 0
	var posted uint64
	for i, s := range r.sends.all() {
		e, found := r.mate(i)
		if !found {
			continue
		}
		if r.mates == nil && (e.tag != s.tag || e.number < posted) {
			return false
		}
		r.ahead, r.behind, posted = max(r.ahead, s.time-e.time), max(r.behind, e.time-s.time), e.number
	}
	return r.mates != nil || r.sends.count >= r.receives.count || r.receives.at(r.sends.count).number >= posted
}

// matchByTag gives each send to the receive with its tag that was posted first. Those of several threads go by time.
func (r *route) matchByTag() {
	order, oneThread := make([]int32, r.receives.count), true
	for i, e := range r.receives.all() {
		order[i], oneThread = int32(i), oneThread && e.location == r.receives.at(0).location
	}
	if oneThread {
		slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(r.receives.at(int(a)).number, r.receives.at(int(b)).number) })
	}
	first, following := map[uint32]int32{}, make([]int32, len(order)) // positions plus one
	for _, i := range slices.Backward(order) {
		tag := r.receives.at(int(i)).tag
		following[i], first[tag] = first[tag], i+1
	}
	r.mates = make([]int32, r.sends.count)
	for i, s := range r.sends.all() {
		if r.mates[i] = first[s.tag] - 1; r.mates[i] >= 0 {
			first[s.tag] = following[r.mates[i]]
		}
	}
}

// ends gathers the transfers of all threads of a process with a peer.
func (x *Index) ends(own, peer otf2.ProcessID, comm otf2.CommID, transfer Transfer) *ends {
	var lists []*ends
	for _, id := range x.Processes[own].Locations {
		for _, l := range x.track(id).links {
			if l.transfer == transfer && l.comm == comm && x.Locations[l.peer].Process == peer {
				lists = append(lists, &l.ends)
			}
		}
	}
	if len(lists) == 1 {
		return lists[0]
	}
	var all []end
	for _, list := range lists {
		for _, e := range list.all() {
			all = append(all, e)
		}
	}
	slices.SortStableFunc(all, func(a, b end) int { return cmp.Compare(a.time, b.time) })
	merged := new(ends)
	for _, e := range all {
		merged.add(e)
	}
	merged.seal()
	return merged
}

// An Operation is one blocking collective, as some of its members took part in it.
type Operation struct {
	Op    otf2.Op
	Comm  otf2.CommID
	Root  otf2.LocationID // or None
	Parts []Visit         // with a location and times only
}

// Collectives returns the blocking collectives of some locations that touch a window, apart from those of
// communicators that have too many there to tell apart.
func (x *Index) Collectives(locations []otf2.LocationID, window *Window) (operations []*Operation) {
	const spacing = 24
	known := map[[2]int]*Operation{}
	from, to := window.ticks()
	for _, id := range locations {
		t := x.track(id)
		if t == nil {
			continue
		}
		for _, s := range t.collectives {
			first := sort.Search(len(s.parts), func(i int) bool { return s.parts[i].to >= from })
			last := sort.Search(len(s.parts), func(i int) bool { return s.parts[i].from > to })
			if last <= first || (last-first)*spacing > window.Columns || len(x.Members(s.comm, id)) < 2 ||
				window.isBurst(last-first, s.parts[first].to, s.parts[last-1].to) {
				continue
			}
			for n := first; n < last; n++ {
				p, key := s.parts[n], [2]int{int(s.comm), n}
				if known[key] == nil {
					known[key] = &Operation{Op: p.op, Comm: s.comm, Root: x.Peer(s.comm, id, p.root)}
					operations = append(operations, known[key])
				}
				known[key].Parts = append(known[key].Parts, Visit{Location: id, From: p.from, To: p.to})
			}
		}
	}
	return operations
}
