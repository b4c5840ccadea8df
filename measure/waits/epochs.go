package waits

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"cubist/measure/otf2"
	"cubist/measure/waits/mesh"
)

// A noticeBoard has what one process has been told.
type noticeBoard map[topic][]notice

// A topic sorts notices. The other is the sender of a post or a completion, or the number of a fence.
type topic struct {
	kind   noticeKind
	window otf2.WindowID
	other  int32
}

func (b noticeBoard) take(t topic) (n notice, found bool) {
	if found = len(b[t]) > 0; found {
		n, b[t] = b[t][0], b[t][1:]
	}
	return n, found
}

// judgeEpochs finds the waits of one-sided communication. It follows the meetings, since it refines those at fences.
func (p *partition) judgeEpochs() {
	all, boards := make([]epochs, len(p.processes)), make([]noticeBoard, len(p.processes))
	for i := range all {
		all[i], boards[i] = p.findEpochs(&p.processes[i]), noticeBoard{}
	}
	stream := func(produce func(i int, send func(notice)), receive func(*notice)) {
		mesh.Stream(p.peer, func(post func(int, notice)) {
			for i := range all {
				produce(i, func(n notice) { post(p.ownerOf(n.to), n) })
			}
		}, receive)
	}
	stream(func(i int, send func(notice)) { p.announce(&p.processes[i], &all[i], send) }, func(n *notice) {
		t := topic{kind: n.kind, window: n.window}
		switch n.kind {
		case fenced:
			t.other = n.number
		case posted, completed:
			t.other = int32(p.master(n.from.location))
		}
		board := boards[p.line(n.to)]
		board[t] = append(board[t], *n)
	})
	stream(func(i int, send func(notice)) {
		pr := &p.processes[i]
		p.judgeFences(pr, all[i].fenced, boards[i])
		p.judgeAccess(pr, all[i].started, boards[i])
		p.judgeExposure(pr, all[i].exposed, boards[i])
		for t, notices := range boards[i] {
			switch t.kind {
			case unlocked:
				p.answerLocks(notices, send)
			case needsProgress:
				p.answerProgress(pr, notices, send)
			}
		}
	}, func(n *notice) { p.judgePassive(&all[p.line(n.to)].locked[n.number], n) })
	p.accesses.Free()
}

func (p *partition) announce(pr *process, all *epochs, send func(notice)) {
	about := func(kind noticeKind, a *access, to otf2.LocationID) notice {
		return notice{kind: kind, window: a.window, to: to, from: pr.ref(a.visit), time: p.enterOf(a.visit)}
	}
	fences := map[otf2.WindowID]int32{}
	for _, e := range all.fenced {
		for target, done := range p.lastDone(&e) {
			n := about(fenced, e.closing, target)
			n.number, n.lastDone = fences[n.window], done
			send(n)
		}
		fences[e.closing.window]++
	}
	for _, e := range all.exposed {
		for _, origin := range p.partners(&e) {
			send(about(posted, e.opening, origin))
		}
	}
	for _, e := range all.started {
		done := p.lastDone(&e)
		for _, target := range p.partners(&e) {
			n := about(completed, e.closing, target)
			n.lastDone, n.accessed = done[target]
			send(n)
		}
	}
	for number, e := range all.locked {
		targets := p.lastDone(&e)
		if e.opening.target != otf2.None {
			targets[e.opening.target] = 0
		}
		for target := range targets {
			n := about(unlocked, e.closing, target)
			n.number, n.time, n.exclusive = int32(number), e.closing.time, e.opening.exclusive
			send(n)
		}
		for _, a := range e.all() {
			if a.target != otf2.None && a.target != pr.locations[0].id {
				n := about(needsProgress, a, a.target)
				n.number, n.call, n.since, n.time = int32(number), a.index, n.time, p.leaveOf(a.visit)
				send(n)
			}
		}
	}
}

func (p *partition) countPairs(at ref, partners, accessing int) {
	call := p.callOf(at.visit)
	p.table.add(pairSyncs, call, at.location, partners)
	p.table.add(unneededPairSyncs, call, at.location, max(0, partners-accessing))
}

func (p *partition) judgeFences(pr *process, fences []epoch, board noticeBoard) {
	passed := map[otf2.WindowID]int32{}
	for _, e := range fences {
		at, w := pr.ref(e.closing.visit), e.closing.window
		notices := board[topic{fenced, w, passed[w]}]
		passed[w]++
		p.countPairs(at, p.party(p.trace.Windows[w].Comm).size, len(notices))
		if o, v := p.offerOf(at.visit), p.visit(at.visit); o != nil && len(notices) > 0 {
			last := slices.MaxFunc(notices, func(a, b notice) int { return cmp.Compare(a.lastDone, b.lastDone) })
			if v.enter < last.lastDone && last.lastDone <= v.leave {
				p.book(earlyFence, min(p.ticks(o.ticks), last.lastDone-v.enter), at, last.from)
			}
		}
	}
}

// latest takes the notices of an epoch's partners, and returns them with the last at the end.
func (p *partition) latest(e *epoch, kind noticeKind, board noticeBoard) (notices []notice) {
	for _, partner := range p.partners(e) {
		if n, found := board.take(topic{kind, e.opening.window, int32(partner)}); found {
			notices = append(notices, n)
		} else {
			p.tally[brokenEpochs]++
		}
	}
	slices.SortFunc(notices, func(a, b notice) int {
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(b.from.location, a.from.location))
	})
	return notices
}

// offerWithin offers a wait to the call of an epoch during which another process did something, if there is one.
func (p *partition) offerWithin(calls []*access, n *notice, inSync, inOperation metric) {
	for _, a := range calls {
		if v := p.visit(a.visit); v.enter < n.time && n.time <= v.leave {
			o := offer{metric: inSync, ticks: n.time - v.enter, visit: a.visit, cause: n.from, completion: v.leave - n.time}
			if a.isOperation() {
				o.metric = inOperation
			}
			p.offer(o)
			return
		}
	}
}

func (p *partition) judgeAccess(pr *process, started []epoch, board noticeBoard) {
	for _, e := range started {
		p.countPairs(pr.ref(e.closing.visit), len(p.partners(&e)), len(p.lastDone(&e)))
		if posts := p.latest(&e, posted, board); len(posts) > 0 {
			p.offerWithin(e.all(), &posts[len(posts)-1], syncLatePost, commLatePost)
		}
	}
}

func (p *partition) judgeExposure(pr *process, exposed []epoch, board noticeBoard) {
	for _, e := range exposed {
		at, v := pr.ref(e.closing.visit), p.visit(e.closing.visit)
		completions, accessing, busy := p.latest(&e, completed, board), 0, v.enter
		for _, n := range completions {
			if n.accessed {
				accessing, busy = accessing+1, max(busy, n.lastDone)
			}
		}
		p.countPairs(at, len(p.partners(&e)), accessing)
		if len(completions) == 0 || p.classOf(at.visit) != winWait {
			continue
		}
		last := completions[len(completions)-1]
		until := min(last.time, v.leave)
		p.offer(offer{metric: earlyWait, ticks: until - v.enter, visit: at.visit, cause: last.from, completion: v.leave - until})
		if until > busy {
			p.book(lateComplete, until-busy, at, last.from)
		}
	}
}

// answerLocks tells each holder of a lock on one window of one process when the last one in its way let go.
func (p *partition) answerLocks(releases []notice, send func(notice)) {
	slices.SortFunc(releases, func(a, b notice) int {
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.from.location, b.from.location))
	})
	var last, lastExclusive *notice
	for i := range releases {
		n, before := &releases[i], lastExclusive
		if n.exclusive {
			before, lastExclusive = last, n
		}
		if last = n; before != nil && before.from.location != n.from.location {
			send(notice{kind: lockFreed, to: n.from.location, from: before.from, number: n.number, time: before.time})
		}
	}
}

// answerProgress finds the calls of origins that began while their target was outside MPI, and lasted until it was back.
func (p *partition) answerProgress(pr *process, calls []notice, send func(notice)) {
	for _, n := range calls {
		back, at := otf2.Time(math.MaxInt64), ref{}
		for _, l := range pr.locations {
			visit := l.visits.from + int32(sort.Search(int(l.visits.len()), func(i int) bool {
				return p.leaveOf(l.visits.from+int32(i)) > n.since
			}))
			for visit < l.visits.to && p.enterOf(visit) < n.time && !p.classOf(visit).isMPI() {
				visit++
			}
			if visit < l.visits.to && p.enterOf(visit) < back {
				back, at = p.enterOf(visit), ref{l.id, visit}
			}
		}
		if n.since < back && back < n.time {
			send(notice{kind: gaveProgress, to: n.from.location, from: at, number: n.number, time: back, call: n.call})
		}
	}
}

func (p *partition) judgePassive(e *epoch, n *notice) {
	if n.kind == lockFreed {
		p.offerWithin(e.all(), n, syncLockWait, commLockWait)
	} else {
		p.offerWithin([]*access{p.accesses.At(n.call)}, n, syncProgressWait, commProgressWait)
	}
}
