package tau

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cubist/cube"
)

// A run is a random program on one thread, with recursion and with functions that have many callers.
type run struct {
	stacks               [][]string
	exclusive, inclusive []float64
}

func newRun(random *rand.Rand) run {
	r, parent := run{stacks: [][]string{{"main"}}}, []int{-1}
	for range random.IntN(40) {
		p := random.IntN(len(r.stacks))
		r.stacks = append(r.stacks, append(slices.Clone(r.stacks[p]), fmt.Sprint("f", random.IntN(8))))
		parent = append(parent, p)
	}
	r.exclusive, r.inclusive = make([]float64, len(parent)), make([]float64, len(parent))
	for call := range parent {
		r.exclusive[call] = float64(random.IntN(100))
		for above := call; above >= 0; above = parent[above] {
			r.inclusive[above] += r.exclusive[call]
		}
	}
	return r
}

// profile returns what TAU writes with a TAU_CALLPATH_DEPTH, in a random order.
func (r run) profile(random *rand.Rand, depth int) string {
	sums := map[string][3]float64{}
	var rows []string
	add := func(call int, frames []string) {
		name := strings.Join(frames, " => ")
		sum, ok := sums[name]
		if !ok {
			rows = append(rows, name)
		}
		sums[name] = [3]float64{sum[0] + 1, sum[1] + r.exclusive[call], sum[2] + r.inclusive[call]}
	}
	for call, stack := range r.stacks {
		if add(call, stack[len(stack)-1:]); len(stack) > 1 {
			add(call, stack[max(0, len(stack)-depth):])
		}
	}
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	for i, name := range rows {
		rows[i] = fmt.Sprintf("%s|%g|%g|%g", name, sums[name][0], sums[name][1], sums[name][2])
	}
	return profile("", rows...)
}

// pairs sums exclusive values by caller and callee, which any depth preserves, or by the whole stack.
func pairs(sums map[string]float64, stack []string, value float64, whole bool) {
	if !whole {
		stack = stack[max(0, len(stack)-2):]
	}
	if value != 0 {
		sums[strings.Join(stack, " ")] += value
	}
}

func TestAnyDepthKeepsEachCallersTimeOnce(t *testing.T) {
	const fullDepth = 100
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		runs := []run{newRun(random), newRun(random)}
		for _, depth := range []int{2, 3, 4, fullDepth} {
			want, got := map[string]float64{}, map[string]float64{}
			var sheets []sheet
			for rank, r := range runs {
				for call, stack := range r.stacks {
					pairs(want, stack, r.exclusive[call], depth == fullDepth)
				}
				own, err := parse(fmt.Sprintf("profile.%d.0.0", rank), []byte(r.profile(random, depth)))
				if err != nil {
					t.Fatal(err)
				}
				sheets = append(sheets, own...)
			}
			e, err := assemble(sheets)
			if err != nil {
				t.Fatal(err)
			}
			series := byCall(t, e, "time")
			var stack []string
			for call := range e.Calls.Len() {
				stack = append(stack[:e.Calls.Depth[call]], e.Regions[e.Calls.Region[call]].Name)
				pairs(got, stack, series.At(call), depth == fullDepth)
			}
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("seed %d, depth %d:\ngot  %v\nwant %v", seed, depth, got, want)
			}
			total := runs[0].inclusive[0] + runs[1].inclusive[0]
			if roots := e.Calls.Roots(cube.Scope{}); len(roots) != 1 || series.At(e.Calls.Slot(0, true)) != total {
				t.Fatalf("seed %d, depth %d: the roots %v do not hold %v s", seed, depth, roots, total)
			}
		}
	}
}
