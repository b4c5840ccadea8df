package arrow

import (
	"errors"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// ErrFault reports that mapped memory vanished under a reader.
var ErrFault = errors.New("the file was cut short or became unreadable while it was open")

// Guard runs read, and turns a memory fault in it into [ErrFault]. Reading a mapped file faults when the file is
// truncated, or when a network file system loses it.
func Guard(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if _, isFault := cause.(interface{ Addr() uintptr }); !isFault {
				panic(cause)
			}
			err = ErrFault
		}
	}()
	return read()
}

// Split cuts n elements in memory into stretches, runs work on each on all cores, and returns the results in order.
// The stretches do not depend on the number of cores, so neither does a sum of the results.
func Split[T any](n, stretch int, work func(from, to int) T) []T {
	results := make([]T, (n+stretch-1)/stretch)
	_ = Parallel(len(results), 0, func(job int, _ Cells) error { // only mapped files fail
		results[job] = work(job*stretch, min(n, (job+1)*stretch))
		return nil
	})
	return results
}

// Each is [Split] for work without a result.
func Each(n, stretch int, work func(from, to int)) {
	Split(n, stretch, func(from, to int) (none struct{}) {
		work(from, to)
		return none
	})
}

// scratchBudget bounds the scratch memory of one [Parallel] call, in cells, however many cores there are.
const scratchBudget = 8 << 20

// Parallel runs work for each of n jobs on all cores, under [Guard], and returns the first error. Each goroutine passes
// its own scratch cells to the jobs that it takes.
func Parallel(n, scratchCells int, work func(job int, scratch Cells) error) error {
	var next atomic.Int64
	var failure atomic.Pointer[error]
	worker := func() {
		scratch := NewCells(scratchCells)
		err := Guard(func() error {
			for failure.Load() == nil {
				job := int(next.Add(1)) - 1
				if job >= n {
					break
				}
				if err := work(job, scratch); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			failure.CompareAndSwap(nil, &err)
		}
	}
	var others sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0), max(2, scratchBudget/(scratchCells+1))) - 1 {
		others.Go(worker)
	}
	worker()
	others.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}
