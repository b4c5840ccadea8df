package arrow

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomSet returns some of the indexes below n, in runs of about the given length.
func randomSet(r *rand.Rand, n, run int) (s Set) {
	in := r.IntN(2) == 0
	for i := range int32(n) {
		if in = in != (r.IntN(run) == 0); in {
			s = s.Append(i, i+1)
		}
	}
	return s
}

func TestSetsAgreeWithBitMasks(t *testing.T) {
	mask := func(s Set) (bits uint64) {
		for i, r := range s {
			if r.From >= r.To || i > 0 && s[i-1].To >= r.From {
				t.Fatalf("%v has an empty range, or two that touch", s)
			}
			bits |= 1<<r.To - 1<<r.From
		}
		return bits
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		a, b, span := randomSet(r, 40, 4), randomSet(r, 40, 4), Range{r.Int32N(40), r.Int32N(40)}
		inA, inB := mask(a), mask(b)
		if mask(a.Union(b)) != inA|inB || mask(a.Without(b)) != inA&^inB || mask(a) != inA || mask(b) != inB {
			t.Fatalf("%v and %v: union %v, difference %v", a, b, a.Union(b), a.Without(b))
		}
		if got := a.Within(span.From, span.To); mask(got) != inA&mask(Span(span.From, span.To)) {
			t.Fatalf("%v within %v: %v", a, span, got)
		}
		for i := range int32(41) {
			if a.Has(i) != (inA>>i&1 == 1) {
				t.Fatalf("%v: Has(%d) is wrong", a, i)
			}
		}
		indexes := slices.Collect(a.All())
		twice := slices.Concat(indexes, indexes)
		if len(indexes) != a.Len() || !slices.Equal(SetOf(twice...), a) {
			t.Fatalf("%v lists %v", a, indexes)
		}
	}
}
