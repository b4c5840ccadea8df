package paged

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// TestListsThatShareTheirPagesActLikeSlices uses a size of value that does not divide a page.
func TestListsThatShareTheirPagesActLikeSlices(t *testing.T) {
	type value [75]int32
	random := rand.New(rand.NewPCG(1, 2))
	var lists [3]List[value]
	var models [3][]int32
	for step := range int32(300) {
		which := random.IntN(len(lists))
		list, model, n := &lists[which], models[which], int32(1)<<random.IntN(12)
		switch random.IntN(6) {
		case 0:
			list.Extend(list.Len() + n)
			model = append(model, make([]int32, n)...)
		case 1:
			model = model[:random.IntN(len(model)+1)]
			list.Truncate(int32(len(model)))
		case 2:
			list.Free()
			model = nil
		default:
			for i := range n {
				list.Append(value{74: step<<16 + i})
				model = append(model, step<<16+i)
			}
		}
		models[which] = model
		for i := range lists {
			var got []int32
			for l := &lists[i]; int32(len(got)) < l.Len(); {
				for run, n := l.Run(int32(len(got)), l.Len()), 0; n < len(run); n++ {
					if l.At(int32(len(got))) != &run[n] {
						t.Fatalf("step %d: At and Run disagree at %d", step, len(got))
					}
					got = append(got, run[n][74])
				}
			}
			if !slices.Equal(got, models[i]) {
				t.Fatalf("step %d: list %d differs from its model", step, i)
			}
		}
	}
}

func TestReleaseKeepsTheRest(t *testing.T) {
	var list, other List[int64]
	const n = 3 * pageBytes / 8
	for i := range int64(n) {
		list.Append(i)
	}
	for i, v := range list.All() {
		list.Release(i)
		if other.Append(-1); *v != int64(i) {
			t.Fatalf("value %d is %d", i, *v)
		}
	}
}
