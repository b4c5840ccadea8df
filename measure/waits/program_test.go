package waits

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

// A program is a random MPI run, both as a trace and as the plain lists that the model reads.
type program struct {
	*otf2test.Builder
	random      *rand.Rand
	calls       [][]*call // by rank
	messages    []*transfer
	collectives []collective

	now     []otf2.Time
	pending [][]pending
	groups  [][]int
	comms   []otf2.CommID
}

type call struct {
	rank         int
	name         string
	enter, leave otf2.Time

	// What the model finds.
	wait      otf2.Time
	metric    string
	cause     *call
	points    []modelPoint
	inherited map[string]float64
	spread    float64
}

// A transfer is a message and its four calls.
type transfer struct{ send, complete, post, receive *call }

type collective struct {
	op    otf2.Op
	root  int // among the calls
	calls []*call
}

type pending struct {
	request  otf2test.Request
	earliest otf2.Time
	done     **call
}

// randomProgram has collectives in so many of a hundred steps.
func randomProgram(seed uint64, steps, collectives int) *program {
	random := rand.New(rand.NewPCG(seed, 0))
	ranks := 2 + random.IntN(6)
	p := &program{
		Builder: otf2test.New(ranks), random: random,
		calls: make([][]*call, ranks), now: make([]otf2.Time, ranks), pending: make([][]pending, ranks),
	}
	world := make([]int, ranks)
	for rank := range world {
		world[rank] = rank
		p.Rank(rank).Enter("main", 0)
	}
	part := random.Perm(ranks)[:2+random.IntN(ranks-1)]
	p.groups, p.comms = [][]int{world, part}, []otf2.CommID{otf2test.World, p.Comm(part...)}
	p.meet("MPI_Init")
	for range steps {
		switch dice, rank := random.IntN(100), random.IntN(ranks); {
		case dice < collectives:
			p.collective()
		case dice < 60:
			p.message(rank, (rank+1+random.IntN(min(ranks-1, 1+random.IntN(ranks))))%ranks)
		case dice < 75:
			p.waitAll(rank)
		default:
			c := p.call(rank, fmt.Sprint("work", random.IntN(3)), 0)
			p.Rank(rank).Call(c.name, c.enter, c.leave)
		}
	}
	for rank := range ranks {
		p.waitAll(rank)
	}
	p.meet("MPI_Finalize")
	for rank := range ranks {
		p.Rank(rank).Leave(p.now[rank] + p.pause())
	}
	return p
}

// pause is sometimes longer than 32 bits can count.
func (p *program) pause() otf2.Time { return 1 + p.random.Int64N(1<<(20+p.random.IntN(8)*2)) }

func (p *program) call(rank int, name string, earliestLeave otf2.Time) *call {
	c := &call{rank: rank, name: name, enter: p.now[rank] + p.pause(), inherited: map[string]float64{}}
	p.calls[rank] = append(p.calls[rank], c)
	p.last(c, earliestLeave)
	return c
}

func (p *program) last(c *call, atLeastUntil otf2.Time) {
	c.leave = max(c.enter, atLeastUntil) + p.pause()
	p.now[c.rank] = c.leave
}

func (p *program) message(from, to int) {
	m, tag := new(transfer), otf2test.Tag(p.random.Uint32N(2))
	if p.messages = append(p.messages, m); p.random.IntN(2) == 0 {
		m.send = p.call(from, "MPI_Send", 0)
		m.complete = m.send
		p.Rank(from).Send(to, m.send.enter, m.send.leave, tag)
	} else {
		m.send = p.call(from, "MPI_Isend", 0)
		p.pending[from] = append(p.pending[from], pending{p.Rank(from).Isend(to, m.send.enter, m.send.leave, tag), 0, &m.complete})
	}
	if p.random.IntN(2) == 0 {
		m.post = p.call(to, "MPI_Recv", m.send.enter)
		m.receive = m.post
		p.Rank(to).Recv(from, m.post.enter, m.post.leave, tag)
	} else {
		m.post = p.call(to, "MPI_Irecv", 0)
		request := p.Rank(to).Irecv(from, m.post.enter, m.post.leave, tag)
		p.pending[to] = append(p.pending[to], pending{request, m.send.enter, &m.receive})
	}
}

func (p *program) waitAll(rank int) {
	all := p.pending[rank]
	p.random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	var requests []otf2test.Request
	earliest := otf2.Time(0)
	for _, r := range all {
		requests, earliest = append(requests, r.request), max(earliest, r.earliest)
	}
	c := p.call(rank, "MPI_Waitall", earliest)
	p.Rank(rank).Complete(c.name, c.enter, c.leave, requests...)
	for _, r := range all {
		*r.done = c
	}
	p.pending[rank] = nil
}

func (p *program) together(op otf2.Op, name string, ranks []int) collective {
	all := collective{op: op, root: p.random.IntN(len(ranks))}
	for _, rank := range ranks {
		all.calls = append(all.calls, p.call(rank, name, 0))
	}
	for i, c := range all.calls {
		p.last(c, latest(all.needs(i)).enter)
	}
	p.collectives = append(p.collectives, all)
	return all
}

// needs returns the calls that must begin before one can end.
func (c collective) needs(i int) []*call {
	switch {
	case c.op == otf2.Bcast:
		return c.calls[c.root:][:1]
	case c.op == otf2.Reduce && i != c.root:
		return c.calls[i:][:1]
	case c.op == otf2.Scan:
		return c.calls[:i+1]
	}
	return c.calls
}

func latest(calls []*call) *call {
	return slices.MaxFunc(calls, func(a, b *call) int { return int(a.enter - b.enter) })
}

func (p *program) meet(name string) {
	for _, c := range p.together(otf2.Barrier, name, p.groups[0]).calls {
		p.Rank(c.rank).Call(name, c.enter, c.leave)
	}
}

func (p *program) collective() {
	op := []otf2.Op{otf2.Barrier, otf2.Allreduce, otf2.Bcast, otf2.Reduce, otf2.Scan}[p.random.IntN(5)]
	group := p.random.IntN(len(p.groups))
	all := p.together(op, "MPI_"+op.String(), p.groups[group])
	for _, c := range all.calls {
		p.Rank(c.rank).Collective(op, c.enter, c.leave, otf2test.On(p.comms[group]), otf2test.Root(all.root))
	}
}
