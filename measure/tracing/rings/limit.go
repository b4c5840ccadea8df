package rings

import (
	"math"
	"sync"

	"cubist/measure/otf2"
	"cubist/measure/tracing"
)

// A cut is the time after which nothing is traced.
type cut struct {
	time   otf2.Time
	reason tracing.Ending
}

var noCut = cut{time: math.MaxInt64}

func earlier(a, b cut) cut {
	if b.reason != tracing.Complete && b.time < a.time {
		return b
	}
	return a
}

// A Limit ends the tracing of all processes of a node at one moment.
type Limit struct {
	mutex sync.Mutex
	left  int64
	cut   cut
}

// Grant adds to the bytes that may be written.
func (l *Limit) Grant(bytes int64) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.left += bytes
}

// Stop ends tracing at some time, unless it has ended.
func (l *Limit) Stop(time otf2.Time, reason tracing.Ending) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.cut.reason == tracing.Complete {
		l.cut = cut{time, reason}
	}
}

// Reason says why tracing has ended, if it has.
func (l *Limit) Reason() tracing.Ending { return l.spend(0, 0).reason }

// spend counts what has been written up to some time, and returns the cut.
func (l *Limit) spend(bytes int64, time otf2.Time) cut {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.left -= bytes; bytes > 0 && l.left < 0 && l.cut.reason == tracing.Complete {
		l.cut = cut{time, tracing.AtLimit}
	}
	return l.cut
}
