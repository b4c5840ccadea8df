package waits

import (
	"cmp"
	"slices"

	"cubist/measure/otf2"
	"cubist/measure/waits/evidence"
)

// A table has a partition's results: for each metric, a row for the call paths that have any. Times are in ticks.
type table struct {
	rows  [metricCount][]*row
	first otf2.LocationID
	width int

	longest []instance // in any order
	least   otf2.Time  // that a wait needs to be among them
}

type row struct {
	values []float64  // by location, from the partition's first
	worst  []instance // the longest first
}

// An instance is one wait, as evidence.
type instance struct {
	ticks               otf2.Time
	metric              metric
	waiter, late        evidence.Visit
	ownVisit, lateVisit int32
}

func worstFirst(a, b instance) int {
	if a.ticks != b.ticks {
		return cmp.Compare(b.ticks, a.ticks)
	}
	return cmp.Or(cmp.Compare(a.waiter.Enter, b.waiter.Enter),
		cmp.Compare(a.waiter.Location, b.waiter.Location), cmp.Compare(a.metric, b.metric))
}

func (t *table) row(m metric, call callID) *row {
	if rows := t.rows[m]; int(call) < len(rows) && rows[call] != nil {
		return rows[call]
	}
	return t.newRow(m, call)
}

func (t *table) newRow(m metric, call callID) *row {
	if missing := int(call) + 1 - len(t.rows[m]); missing > 0 {
		t.rows[m] = append(t.rows[m], make([]*row, missing)...)
	}
	t.rows[m][call] = &row{values: make([]float64, t.width)}
	return t.rows[m][call]
}

func (t *table) add[N int64 | uint64 | float64 | int](m metric, call callID, at otf2.LocationID, value N) {
	if value != 0 {
		t.row(m, call).values[at-t.first] += float64(value)
	}
}

// values returns a row, or nil if it is all zero.
func (t *table) values(m metric, call callID) []float64 {
	if rows := t.rows[m]; int(call) < len(rows) && rows[call] != nil {
		return rows[call].values
	}
	return nil
}

// forget clears the columns of some locations.
func (t *table) forget(from, to otf2.LocationID) {
	for _, rows := range t.rows {
		for _, r := range rows {
			if r != nil {
				clear(r.values[from-t.first : to-t.first])
			}
		}
	}
}

// renumber moves the rows to new call paths.
func (t *table) renumber(moved []callID, calls int) {
	for m, rows := range t.rows {
		if rows == nil {
			continue
		}
		t.rows[m] = make([]*row, calls)
		for call, r := range rows {
			t.rows[m][moved[call]] = r
		}
		t.rows[m][nowhere] = nil
	}
}

// book adds a wait to its metric, and keeps it if it is among the worst of its call path or of all.
func (p *partition) book(m metric, ticks otf2.Time, at, cause ref) {
	r := p.table.row(m, p.callOf(at.visit))
	r.values[at.location-p.table.first] += float64(ticks)
	outdone := len(r.worst) == evidence.Kept && ticks < r.worst[evidence.Kept-1].ticks
	if outdone && ticks < p.table.least {
		return
	}
	v := p.visit(at.visit)
	found := instance{
		ticks: ticks, metric: m, ownVisit: at.visit, lateVisit: cause.visit,
		waiter: evidence.Visit{Location: at.location, Enter: v.enter, Leave: v.leave},
		late:   evidence.Visit{Location: cause.location},
	}
	if p.table.noteLong(found); outdone {
		return
	}
	place, _ := slices.BinarySearchFunc(r.worst, found, worstFirst)
	r.worst = slices.Insert(r.worst, place, found)
	r.worst = r.worst[:min(len(r.worst), evidence.Kept)]
}

func (t *table) noteLong(found instance) {
	if found.ticks < t.least {
		return
	}
	if n := len(t.longest); n == cap(t.longest) {
		t.longest = slices.Grow(t.longest, min(n, 2*evidence.Longest-n))
	}
	if t.longest = append(t.longest, found); len(t.longest) == 2*evidence.Longest {
		slices.SortFunc(t.longest, worstFirst)
		t.longest, t.least = t.longest[:evidence.Longest], t.longest[evidence.Longest-1].ticks
	}
}
