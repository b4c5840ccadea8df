package cube

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"cubist/arrow"
)

// counting answers ByCall with a vector of some length, and counts how often it is asked.
type counting struct {
	Values
	result []float64
	err    error
	asked  atomic.Int32
}

func (c *counting) ByCall(arrow.Set) (arrow.Vector, error) {
	c.asked.Add(1)
	return arrow.Vector{Len: len(c.result), Lanes: []arrow.Lane{{Values: c.result}}}, c.err
}

func TestViewersShareOneReduction(t *testing.T) {
	source := &counting{}
	values := Cached(source)
	var viewers sync.WaitGroup
	for i := range int32(20) {
		viewers.Go(func() { _, _ = values.ByCall(arrow.SetOf(i % 2)) })
	}
	if viewers.Wait(); source.asked.Load() != 2 {
		t.Errorf("two selections took %d reductions", source.asked.Load())
	}
}

func TestErrorsAreNotRemembered(t *testing.T) {
	source := &counting{err: errors.New("the file system is away")}
	values := Cached(source)
	_, first := values.ByCall(nil)
	source.err = nil
	if _, second := values.ByCall(nil); first == nil || second != nil {
		t.Errorf("got %v, then %v", first, second)
	}
}

func TestLargeResultsMakeRoomAndSmallOnesStay(t *testing.T) {
	small, large := &counting{}, &counting{result: make([]float64, 3*CacheBudget/8/4)}
	cachedSmall, cachedLarge := Cached(small), Cached(large)
	_, _ = cachedSmall.ByCall(nil)
	for _, selection := range []int32{0, 1, 2, 3, 4, 4, 3, 0} {
		if _, _ = cachedLarge.ByCall(arrow.SetOf(selection)); cache.bytes > 3*CacheBudget {
			t.Fatalf("the cache holds %d bytes", cache.bytes)
		}
	}
	if _, _ = cachedSmall.ByCall(nil); small.asked.Load() != 1 || large.asked.Load() != 6 {
		t.Errorf("took %d small and %d large reductions, want 1 and 6", small.asked.Load(), large.asked.Load())
	}
}

func TestTheCacheKeepsToALowerLimit(t *testing.T) {
	const limit = 4 << 20
	defer LimitCache(cache.limit)
	LimitCache(limit)
	values := Cached(&counting{result: make([]float64, limit/8/4)})
	for selection := range int32(8) {
		if _, _ = values.ByCall(arrow.SetOf(selection)); cache.bytes > limit {
			t.Fatalf("the cache holds %d bytes", cache.bytes)
		}
	}
}
