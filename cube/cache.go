package cube

import (
	"container/list"
	"hash/maphash"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"cubist/arrow"
)

// CacheBudget is the memory that all experiments of a process together keep for the results of reductions.
const CacheBudget = 48 << 20

// leastEntries raises the budget where results are so large that it would hold fewer of them than this, up to
// three times.
const leastEntries = 14

// slowResult is the time past which a viewer would notice that a result has to be worked out again.
const slowResult = 25 * time.Millisecond

// entryBytes is about what an entry costs apart from its values.
const entryBytes = 400

type question uint8

const (
	byCall question = iota
	byLocation
	total
)

type cacheKey struct {
	owner     uint64
	question  question
	selection [2]uint64
}

type cacheEntry struct {
	key    cacheKey
	result func() (arrow.Vector, error) // computes once, however many viewers ask at the same time
	bytes  int
	slow   bool
}

var cache = struct {
	sync.Mutex
	entries map[cacheKey]*list.Element
	recent  list.List // of *cacheEntry, the most recently used first
	bytes   int
	largest int // of all entries so far
	limit   int64
	owners  atomic.Uint64
	seeds   [2]maphash.Seed
}{entries: map[cacheKey]*list.Element{}, limit: math.MaxInt64, seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}}

// LimitCache lowers the budget, for a process with little memory.
func LimitCache(bytes int64) {
	cache.Lock()
	defer cache.Unlock()
	cache.limit = bytes
}

// A cacheOwner is one set of values to the cache. It is a number, so that entries keep no experiment alive.
type cacheOwner struct{ id atomic.Uint64 }

func (o *cacheOwner) key(calls []arrow.Term, locations arrow.Set, q question) cacheKey {
	if o.id.Load() == 0 {
		o.id.CompareAndSwap(0, cache.owners.Add(1))
	}
	words := make([]int64, 0, 1+2*len(calls)+len(locations))
	words = append(words, int64(len(calls)))
	for _, term := range calls {
		words = append(words, int64(term.Index), int64(math.Float64bits(term.Weight)))
	}
	for _, r := range locations {
		words = append(words, int64(r.From)<<32|int64(r.To))
	}
	key := cacheKey{owner: o.id.Load(), question: q}
	for i, seed := range cache.seeds {
		key.selection[i] = maphash.Bytes(seed, arrow.CellsOf(words))
	}
	return key
}

func (o *cacheOwner) has(calls []arrow.Term, locations arrow.Set, q question) bool {
	key := o.key(calls, locations, q)
	cache.Lock()
	defer cache.Unlock()
	return cache.entries[key] != nil
}

func (o *cacheOwner) get(
	calls []arrow.Term, locations arrow.Set, q question, compute func() (arrow.Vector, error),
) (arrow.Vector, error) {
	key := o.key(calls, locations, q)
	cache.Lock()
	element := cache.entries[key]
	if element == nil {
		element = cache.recent.PushFront(&cacheEntry{key: key, result: sync.OnceValues(compute)})
		cache.entries[key] = element
	}
	cache.recent.MoveToFront(element)
	entry := element.Value.(*cacheEntry)
	cache.Unlock()

	start := time.Now()
	vector, err := entry.result()

	cache.Lock()
	defer cache.Unlock()
	if cache.entries[key] == element && entry.bytes == 0 {
		if err != nil {
			evict(element)
		} else {
			admit(element, vector, time.Since(start))
		}
	}
	return vector, err
}

// offer keeps an answer that nobody has asked for yet. It never waits for one that is being worked out.
func (o *cacheOwner) offer(calls []arrow.Term, locations arrow.Set, q question, v arrow.Vector, took time.Duration) {
	key := o.key(calls, locations, q)
	cache.Lock()
	defer cache.Unlock()
	if cache.entries[key] == nil {
		entry := &cacheEntry{key: key, result: func() (arrow.Vector, error) { return v, nil }}
		cache.entries[key] = cache.recent.PushFront(entry)
		admit(cache.entries[key], v, took)
	}
}

// admit charges a finished entry to the budget.
func admit(element *list.Element, vector arrow.Vector, took time.Duration) {
	entry := element.Value.(*cacheEntry)
	entry.bytes, entry.slow = entryBytes+vector.Bytes(), took > slowResult
	cache.bytes, cache.largest = cache.bytes+entry.bytes, max(cache.largest, entry.bytes)
	if entry.bytes > CacheBudget {
		evict(element)
	}
	trim(false)
	trim(true)
}

// trim evicts the least recently used entries, of the quick ones or of all. It spares small ones, such as totals, while
// they are a small part of the budget, because they can stand for a pass over a whole metric.
func trim(slowToo bool) {
	budget := int(min(cache.limit, int64(max(CacheBudget, min(3*CacheBudget, leastEntries*cache.largest)))))
	spare := len(cache.entries)*2*entryBytes < CacheBudget/8
	for element := cache.recent.Back(); element != cache.recent.Front() && cache.bytes > budget; {
		previous, entry := element.Prev(), element.Value.(*cacheEntry)
		if (slowToo || !entry.slow) && (!spare || entry.bytes > 2*entryBytes) {
			evict(element)
		}
		element = previous
	}
}

func evict(element *list.Element) {
	entry := cache.recent.Remove(element).(*cacheEntry)
	delete(cache.entries, entry.key)
	cache.bytes -= entry.bytes
}

// Cached returns values that remember the answers of others, within [CacheBudget]. [Stored] does so by itself.
func Cached(values Values) Values { return &cached{values: values} }

type cached struct {
	values Values
	cache  cacheOwner
}

func (c *cached) ByCall(locations arrow.Set) (arrow.Vector, error) {
	return c.cache.get(nil, locations, byCall, func() (arrow.Vector, error) { return c.values.ByCall(locations) })
}

func (c *cached) ByLocation(calls []arrow.Term) (arrow.Vector, error) {
	return c.cache.get(calls, nil, byLocation, func() (arrow.Vector, error) { return c.values.ByLocation(calls) })
}

func (c *cached) Total(calls []arrow.Term, locations arrow.Set) (arrow.Vector, error) {
	compute := func() (arrow.Vector, error) { return c.values.Total(calls, locations) }
	return c.cache.get(calls, locations, total, compute)
}
