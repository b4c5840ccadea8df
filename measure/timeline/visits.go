package timeline

import (
	"cmp"
	"context"
	"slices"

	"cubist/measure/otf2"
)

// A Visit is the time from entering a region until leaving it.
type Visit struct {
	Location otf2.LocationID
	Region   otf2.RegionID
	From, To Time
	Level    int // 1 for the outermost
	call     callID
}

// Path lists the regions on the way to a visit, and its own. A worker thread's starts with the path to its fork.
func (x *Index) Path(v Visit) []otf2.RegionID { return x.track(v.Location).path(v.call) }

// VisitAt returns the visit that is open at a time and a level. Level 0 stands for the innermost.
func (x *Index) VisitAt(id otf2.LocationID, time Time, level int) (v Visit, found bool) {
	t := x.track(id)
	if t == nil || t.leafAt(time) < 0 {
		return v, false
	}
	w, leaf := t.walker(), t.leafAt(time)
	defer w.reader.Release()
	for range w.stays(leaf) {
		if w.to > time {
			v.call = w.call
			break
		}
	}
	deepest := int(t.calls[v.call].level)
	if level = cmp.Or(level, deepest); level <= 0 || level > deepest {
		return v, false
	}
	v.call = t.at(v.call, int32(level))
	v.Location, v.Region, v.Level = id, t.calls[v.call].region, level
	v.From, v.To = w.boundary(leaf, -1, time, level), w.boundary(leaf, 1, time, level)
	return v, true
}

// boundary returns the nearest move at a level: the last one up to a time, or with a step of 1 the first after it.
func (w *walker) boundary(leaf, step int, time Time, level int) Time {
	t := w.track
	touches := func(height, i int) bool { return int(t.levels[height][i].floor) < level }
	for leaf = t.nearest(leaf, step, touches); leaf >= 0; leaf = t.nearest(leaf+step, step, touches) {
		nearest, found := time, false
		for range w.stays(leaf) {
			if int(w.kept) < level && (w.to > time) == (step > 0) && (step < 0 || !found) {
				nearest, found = w.to, true
			}
		}
		if found {
			return nearest
		}
	}
	return time
}

func byEntry(a, b Visit) int {
	return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Location, b.Location), cmp.Compare(a.Level, b.Level))
}

// Find returns the visit of a sought region that comes next after one, or with a step of -1 before it. Visits are in
// the order of their start, location and level. It waits until the trace has been read.
func (x *Index) Find(ctx context.Context, sought []bool, after Visit, step int) (v Visit, found bool, err error) {
	if _, err := x.Finish(ctx); err != nil {
		return v, false, err
	}
	nearest := make([]Visit, len(x.slots))
	err = Each(ctx, len(nearest), func(id int) { nearest[id] = x.track(otf2.LocationID(id)).find(sought, after, step) })
	if nearest = slices.DeleteFunc(nearest, func(v Visit) bool { return v.Level == 0 }); len(nearest) == 0 || err != nil {
		return v, false, err
	}
	v = slices.MinFunc(nearest, func(a, b Visit) int { return step * byEntry(a, b) })
	if whole, lasts := x.VisitAt(v.Location, v.From, v.Level); lasts && whole.call == v.call {
		v = whole
	}
	return v, true, nil
}

// find returns a visit without its end, or the zero value.
func (t *track) find(sought []bool, after Visit, step int) (best Visit) {
	w := t.walker()
	defer w.reader.Release()
	isSought := func(u use) bool { return u.Visits > 0 && sought[t.calls[u.call].region] }
	holds := func(level, i int) bool { return level == 0 || slices.ContainsFunc(t.usages[level][i], isSought) }
	leaf := t.leafAt(after.From)
	if step > 0 {
		leaf = max(0, t.leafAt(after.From-1))
	}
	for leaf = t.nearest(leaf, step, holds); leaf >= 0 && best.Level == 0; leaf = t.nearest(leaf+step, step, holds) {
		for range w.stays(leaf) {
			c := &t.calls[w.now]
			v := Visit{Location: t.location, Region: c.region, From: w.to, To: w.to, Level: int(c.level), call: w.now}
			if w.entered && sought[c.region] && step*byEntry(v, after) > 0 && (best.Level == 0 || step*byEntry(v, best) < 0) {
				best = v
			}
		}
	}
	return best
}
