package timeline

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"cubist/measure/otf2"
)

const (
	overviewColumns, overviewLocations = 720, 1024
	// maxRare bounds the visits that count as rare, and rarity says of how many visits a region has one at most.
	maxRare, rarity = 4096, 200
	// Budgets are how many cells can be worked out from their events: between two steps of a zoom, and after the last.
	roughBudget, sharpBudget = 9_000, 120_000
)

// Whole is what is known once all of a trace has been read.
type Whole struct {
	From, To Time
	Started  Time    // when the last process has left MPI_Init, or From
	Overview []Cell  // the mean of all locations, or of about a thousand
	Visits   []int64 // by region
	Rare     []Visit // all visits of the regions that have fewest, in the order of their start
	Problems []error // why locations end early
}

// BlurFor returns the blur at which so many strips of so many columns are drawn in good time.
func BlurFor(strips, columns int, sharp bool) float64 {
	if sharp {
		return max(1.5, float64(strips*columns)/sharpBudget)
	}
	return max(1.5, float64(strips*columns)/roughBudget)
}

func (x *Index) survey() *Whole {
	w := &Whole{To: math.MinInt64, Visits: make([]int64, len(x.Regions))}
	for id := range x.slots {
		t := x.track(otf2.LocationID(id))
		if t.err != nil {
			w.Problems = append(w.Problems, t.err)
		}
		if len(t.starts) == 0 {
			continue
		}
		w.From, w.To = min(w.From, t.levels[0][0].from), max(w.To, t.end)
		for _, uses := range t.usages[len(t.usages)-1] {
			for _, u := range uses {
				w.Visits[t.calls[u.call].region] += u.Visits
			}
		}
	}
	w.To, w.Started = max(w.To, w.From+1), w.From
	for id := range x.slots {
		for _, v := range x.track(otf2.LocationID(id)).few {
			if name := x.Regions[v.Region].Name; name == "MPI_Init" || name == "MPI_Init_thread" {
				w.Started = max(w.Started, v.To)
			}
		}
	}
	w.Rare, w.Overview = x.rare(w), x.overview(w.From, w.To)
	return w
}

// rare passes over what several locations do while the program starts or ends, since all of that is rare.
func (x *Index) rare(w *Whole) (rare []Visit) {
	visits, margin := w.Visits, (w.To-w.From)/100
	kept, all := make([]int64, len(visits)), int64(0)
	for id := range x.slots {
		for _, v := range x.track(otf2.LocationID(id)).few {
			kept[v.Region]++
		}
	}
	var regions []int
	for region, count := range visits {
		if all += count; count > 0 && kept[region] == count {
			regions = append(regions, region)
		}
	}
	slices.SortStableFunc(regions, func(a, b int) int { return cmp.Compare(visits[a], visits[b]) })
	isRare, total := make([]bool, len(visits)), int64(0)
	for _, region := range regions {
		total += visits[region]
		isRare[region] = total <= maxRare && visits[region]*rarity <= all
	}
	for id := range x.slots {
		for _, v := range x.track(otf2.LocationID(id)).few {
			if isRare[v.Region] && (visits[v.Region] == 1 || v.From > w.Started+margin && v.To < w.To-margin) {
				rare = append(rare, v)
			}
		}
	}
	slices.SortFunc(rare, byEntry)
	return rare
}

func (x *Index) overview(from, to Time) []Cell {
	window := Window{From: float64(from), To: float64(to), Columns: overviewColumns, Narrowest: math.Inf(1)}
	var sample []otf2.LocationID // whole processes, so that it has their mix of threads
	for p := 0; p < len(x.Processes); p += len(x.slots)/overviewLocations + 1 {
		sample = append(sample, x.Processes[p].Locations...)
	}
	window.Blur = BlurFor(len(sample), window.Columns, true)
	mean, stacks := make([]Cell, window.Columns), 0
	var mutex sync.Mutex
	_ = Each(context.Background(), len(sample), func(i int) { // which never ends
		if x.Depth(sample[i]) == 0 {
			return
		}
		strip := x.Row(sample[i], &window)
		defer strip.Release()
		mutex.Lock()
		defer mutex.Unlock()
		stacks++
		for i := range strip.Cells {
			for kind, share := range &strip.Cells[i].Shares {
				mean[i].Shares[kind] += share
			}
		}
	})
	for i := range mean {
		for kind := range Kinds {
			mean[i].Shares[kind] /= float32(max(1, stacks))
		}
	}
	return mean
}
