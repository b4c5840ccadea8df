package lanes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cubist/cube"
	"cubist/cube/names"
	"cubist/measure/otf2"
	"cubist/measure/timeline"
	"cubist/measure/waits/evidence"
	"cubist/views/view"
)

const listedWaits = 25

// A Wait is one instance of a wait state.
type Wait struct {
	Duration, Metric, Where, Cause string
	Share                          float64 // of the longest in its list
	Query, CauseQuery              string  // the views that show them
	Chosen                         bool
}

// waited returns when an instance waits, which is at the start of its call.
func (r *Run) waited(i *evidence.Instance) (from, to timeline.Time) {
	return i.Enter - r.Clock.Start, i.Enter + i.Wait - r.Clock.Start
}

func (r *Run) metricTitle(name string) string {
	if id := r.Report.Metrics.Find(name); id != cube.None {
		return r.Report.Metrics.List[id].Title
	}
	return name
}

func (r *Run) callName(call cube.ID) string {
	return names.Short(r.Report.Regions[r.Report.Calls.Region[call]].Name)
}

// covers reports whether an instance is of a spot's metric, or one below it, and within its call path or region.
func (r *Run) covers(spot view.Spot, i *evidence.Instance) bool {
	metrics := &r.Report.Metrics
	if top, own := metrics.Find(spot.Metric), metrics.Find(i.Metric); top != cube.None && (own == cube.None || !metrics.Contains(top, own)) {
		return false
	}
	if spot.Region == "" && spot.CallPath == nil {
		return true
	}
	var path []string
	for call := i.Call; call != cube.None; call = r.Report.Calls.Parent[call] {
		path = append(path, r.callName(call))
	}
	if slices.Reverse(path); spot.Region != "" {
		return slices.Contains(path, spot.Region)
	}
	return len(path) >= len(spot.CallPath) && slices.Equal(path[:len(spot.CallPath)], spot.CallPath)
}

// worstWaits lists those of the first run that the view narrows to. Without a metric, they are those of the interval.
func (s *Scene) worstWaits(within view.Interval) (waits []Wait) {
	r := s.Runs[0]
	part := s.part(r, within)
	longest, listed := timeline.Time(0), map[[2]int64]bool{}
	for n := 0; n < len(r.Evidence.Worst) && len(waits) < listedWaits; n++ {
		i := &r.Evidence.Worst[n]
		from, to := r.waited(i)
		outside := to < part.From || from >= part.To || i.Location < part.First || i.Location >= part.Last
		place := [2]int64{int64(i.Location), from} // which a metric shares with those below it
		if s.Waits.Metric == "" && s.Wait == 0 && outside || listed[place] || !r.covers(s.Waits, i) {
			continue
		}
		longest, listed[place] = max(longest, i.Wait, 1), true
		waits = append(waits, s.describeWait(n, float64(i.Wait)/float64(longest)))
	}
	if chosen := s.chosenWait(); chosen != nil && !slices.ContainsFunc(waits, func(w Wait) bool { return w.Chosen }) {
		waits = append(waits, s.describeWait(s.Wait-1, float64(chosen.Wait)/float64(max(longest, chosen.Wait, 1))))
	}
	return waits
}

func (s *Scene) describeWait(n int, share float64) Wait {
	r := s.Runs[0]
	i := &r.Evidence.Worst[n]
	from, to := r.waited(i)
	enter, leave, late := i.Enter-r.Clock.Start, i.Leave-r.Clock.Start, i.Cause.Enter-r.Clock.Start
	show := func(from, to timeline.Time, pick timeline.Visit, unfolded ...otf2.LocationID) string {
		return s.With("wait", strconv.Itoa(n+1), "tab", "waits", "select", "", "zoom", around(r.interval(from, max(to, from+1))).String(),
			"visit", s.pickOf(0, pick).String(), "rows", rowsAround(r, i.Location, i.Cause.Location), "stack", join(unfolded))
	}
	// What made the partner late is what it did while the other waited.
	culprit := r.busiest(i.Cause.Location, min(from, late-1), late)
	return Wait{
		Duration: r.duration(i.Wait), Metric: r.metricTitle(i.Metric), Share: share, Chosen: s.Wait == n+1,
		Where:      r.callName(i.Call) + " on " + r.locationName(i.Location),
		Cause:      r.locationName(i.Cause.Location) + " came late to " + r.callName(i.Cause.Call),
		Query:      show(min(enter, late), max(leave, late), timeline.Visit{Location: i.Location, From: from, To: to}, i.Location),
		CauseQuery: show(min(from, culprit.From), max(to, late), culprit, i.Cause.Location),
	}
}

// busiest returns the innermost visit that takes more than half of an interval, if there is one.
func (r *Run) busiest(id otf2.LocationID, from, to timeline.Time) timeline.Visit {
	middle := from + (to-from)/2
	v, found := r.VisitAt(id, middle, 0)
	for found && v.Level > 1 && 2*(min(v.To, to)-max(v.From, from)) < to-from {
		v, found = r.VisitAt(id, middle, v.Level-1)
	}
	if !found {
		return timeline.Visit{Location: id, From: from, To: to}
	}
	// A visit that began long before, such as main's, would have the zoom show nothing of the wait.
	const reach = 8
	if v.From < from-reach*(to-from) {
		v.From = from
	}
	v.To = min(v.To, to)
	return v
}

// around returns an interval with some room on both sides.
func around(i view.Interval) view.Interval {
	room := (i.To - i.From) / 3
	return view.Interval{From: i.From - room, To: i.To + room}
}

// rowsAround returns rows that have two locations and their neighbours, or "" for all.
func rowsAround(r *Run, a, b otf2.LocationID) string {
	const readable, neighbours = 48, 8
	if len(r.Locations) <= readable {
		return ""
	}
	return fmt.Sprintf("%d,%d", max(0, min(a, b)-neighbours), min(int(max(a, b))+neighbours, len(r.Locations)-1))
}

func join(ids []otf2.LocationID) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(ids), "[]"), " ", ",")
}
