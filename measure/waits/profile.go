package waits

import "cubist/measure/otf2"

// A profile is the time that a stretch of one location spent in each call path.
type profile struct {
	ticks []otf2.Time // by call path
	calls []callID    // those that may not be zero, some more than once
}

type portion struct {
	call  callID
	ticks otf2.Time
}

func (p *partition) newProfile() *profile {
	return &profile{ticks: make([]otf2.Time, len(p.calls.nodes))}
}

func (f *profile) add(call callID, ticks otf2.Time) {
	sum := &f.ticks[call]
	if *sum == 0 {
		f.calls = append(f.calls, call)
	}
	*sum += ticks
}

// drain appends the positive times to a list, and leaves the profile empty.
func (f *profile) drain(to []portion) []portion {
	for _, call := range f.calls {
		if f.ticks[call] > 0 && call != nowhere {
			to = append(to, portion{call, f.ticks[call]})
		}
		f.ticks[call] = 0
	}
	f.calls = f.calls[:0]
	return to
}

// A block is the visits from a multiple of its size on. Its sum is kept, so that long intervals cost little: a master
// with thousands of workers has one for each of them, and they all overlap.
type block struct{ first, size int32 }

const (
	smallestBlock = 64
	blockGrowth   = 8
)

// addWork adds the stretches of some visits without their waits, and adds those to nowhere.
func (p *partition) addWork(f *profile, visits span) {
	for from := visits.from; from < visits.to; {
		size := int32(smallestBlock)
		if from%size != 0 || visits.to-from < size {
			to := min(visits.to, (from/size+1)*size)
			p.addStretches(f, span{from, to})
			p.subtractWaits(f, span{from, to})
			from = to
			continue
		}
		for size <= (visits.to-from)/blockGrowth && from%(size*blockGrowth) == 0 {
			size *= blockGrowth
		}
		for _, part := range p.blockSum(block{from, size}) {
			f.add(part.call, part.ticks)
		}
		from += size
	}
}

func (p *partition) blockSum(b block) []portion {
	sum, known := p.blocks[b]
	if known {
		return sum
	}
	var parts [blockGrowth][]portion
	if size := b.size / blockGrowth; b.size > smallestBlock {
		for i := range parts {
			parts[i] = p.blockSum(block{b.first + int32(i)*size, size})
		}
	}
	if p.blockProfile == nil {
		p.blockProfile = p.newProfile()
	}
	f := p.blockProfile
	if b.size == smallestBlock {
		p.addStretches(f, span{b.first, b.first + b.size})
		p.subtractWaits(f, span{b.first, b.first + b.size})
	}
	for _, part := range parts {
		for _, spent := range part {
			f.add(spent.call, spent.ticks)
		}
	}
	sum = make([]portion, len(f.calls))
	for i, call := range f.calls {
		sum[i], f.ticks[call] = portion{call, f.ticks[call]}, 0
	}
	f.calls, p.blocks[b] = f.calls[:0], sum
	return sum
}

func (p *partition) addStretches(f *profile, visits span) {
	from, to := int32(p.visits.At(visits.from).shares>>1), int32(p.visits.At(visits.to).shares>>1)
	for visits.from < visits.to {
		run := p.visits.Run(visits.from, visits.to)
		for i := range run {
			if v := &run[i]; v.shares&1 != 0 {
				f.add(v.call, v.leave-v.enter)
			}
		}
		visits.from += int32(len(run))
	}
	for from < to {
		run := p.shares.Run(from, to)
		for _, s := range run {
			if s.call >= 0 {
				f.add(s.call, otf2.Time(s.ticks))
			} else {
				f.add(^s.call, otf2.Time(s.ticks)<<32)
			}
		}
		from += int32(len(run))
	}
}

func (p *partition) subtractWaits(f *profile, visits span) {
	for i := p.waitsBefore[visits.from]; i < p.waitsBefore[visits.to]; i++ {
		w := p.waits.At(i)
		if call := p.visits.At(w.at.visit).call; call != nowhere {
			f.add(call, -w.ticks)
			f.add(nowhere, w.ticks)
		}
	}
}

// interval appends the work from a start up to a visit to a list, and returns the time that was waited in between.
func (p *partition) interval(f *profile, since start, until int32, to []portion) (work []portion, waits otf2.Time) {
	if since.visit < until {
		p.addStretches(f, span{since.visit, since.visit + 1})
		if call := p.visits.At(since.visit).call; call != nowhere {
			f.add(call, -since.before)
		}
		p.addWork(f, span{since.visit + 1, until})
	}
	waits = f.ticks[nowhere]
	return f.drain(to), waits
}
