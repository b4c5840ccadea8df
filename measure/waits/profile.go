package waits

import "cubist/measure/otf2"

// A profile is the time that a stretch of one location spent in each call path.
type profile struct {
	ticks []otf2.Time // by call path
	calls []callID    // those that may not be zero, some more than once
	waits otf2.Time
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
	f.calls, f.waits = f.calls[:0], 0
	return to
}

// A block is the visits from a multiple of its size on. Its sum is kept, so that long intervals cost little: a master
// with thousands of workers has one for each of them, and they all overlap.
type block struct{ first, size int32 }

type blockSum struct {
	work  []portion
	waits otf2.Time
}

const (
	smallestBlock = 64
	blockGrowth   = 8
)

// addWork adds the stretches of some visits and sets their waits apart.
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
		f.addSum(p.blockSum(block{from, size}))
		from += size
	}
}

func (f *profile) addSum(sum blockSum) {
	for _, part := range sum.work {
		f.add(part.call, part.ticks)
	}
	f.waits += sum.waits
}

func (p *partition) blockSum(b block) blockSum {
	sum, known := p.blocks[b]
	if known {
		return sum
	}
	var parts [blockGrowth]blockSum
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
		f.addSum(part)
	}
	sum = blockSum{make([]portion, len(f.calls)), f.waits}
	for i, call := range f.calls {
		sum.work[i], f.ticks[call] = portion{call, f.ticks[call]}, 0
	}
	f.calls, f.waits, p.blocks[b] = f.calls[:0], 0, sum
	return sum
}

// subtractWaits moves the waits of some visits from their call paths to the profile's waits.
func (p *partition) subtractWaits(f *profile, visits span) {
	for i, to := *p.waitsBefore.At(visits.from), *p.waitsBefore.At(visits.to); i < to; i++ {
		w := p.waits.At(i)
		if call, ticks := p.callOf(w.at.visit), p.ticks(w.ticks); call != nowhere {
			f.add(call, -ticks)
			f.waits += ticks
		}
	}
}

// interval appends the work from a start up to a visit to a list, and returns the time that was waited in between.
func (p *partition) interval(f *profile, since start, until int32, to []portion) (work []portion, waits otf2.Time) {
	if since.visit < until {
		f.add(p.callOf(since.visit), -since.before)
		if inside := (span{since.visit + 1, until}); inside.len() < smallestBlock {
			p.addStretches(f, span{since.visit, until})
			p.subtractWaits(f, inside)
		} else {
			p.addStretches(f, span{since.visit, inside.from})
			p.addWork(f, inside)
		}
	}
	waits = f.waits
	return f.drain(to), waits
}
