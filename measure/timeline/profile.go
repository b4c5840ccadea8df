package timeline

import (
	"context"
	"errors"
	"slices"

	"cubist/cube"
	"cubist/measure/otf2"
	"cubist/measure/waits"
)

// A row is what one location has of one call path.
type row struct {
	call cube.ID
	Usage
}

// Profile returns the time, visits and bytes of a part by call path and location. It has only the call paths that
// are open at some time of the part, and the same part always gives the same numbering.
func (x *Index) Profile(ctx context.Context, p Part) (*cube.Experiment, error) {
	used := make([][]use, len(x.slots))
	err := x.eachUsage(ctx, p, func(t *track, usages []Usage) {
		for id, u := range usages {
			if u != (Usage{}) {
				used[t.location] = append(used[t.location], use{callID(id), u})
			}
		}
	})
	if err != nil {
		return nil, err
	}
	e := &cube.Experiment{System: waits.System(x.Trace), Format: "OTF2", Traffic: x.Traffic(p).Flows}
	rows := x.unify(e, used)
	if e.Calls.Len() == 0 {
		return nil, errors.New("no function runs in that interval")
	}
	add := func(name, title, unit string, kind *cube.Kind, value func(Usage) float64) {
		values := cube.NewSparse(kind)
		for location, own := range rows {
			for _, r := range own {
				values.Add(r.call, cube.ID(location), value(r.Usage))
			}
		}
		stored := values.Stored(&e.Calls, len(x.slots))
		e.Metrics.List = append(e.Metrics.List, &cube.Metric{Name: name, Title: title, Unit: unit, Type: cube.Exclusive, Kind: stored.Kind, Values: stored})
	}
	add("visits", "Visits", "occ", cube.Int, func(u Usage) float64 { return float64(u.Visits) })
	add("time", "Time", "sec", cube.Float, func(u Usage) float64 { return x.Clock.Seconds(u.Time) })
	if len(x.World(otf2.MPI)) > 0 {
		add("bytes_sent", "Bytes sent", "bytes", cube.Int, func(u Usage) float64 { return float64(u.Sent) })
		add("bytes_received", "Bytes received", "bytes", cube.Int, func(u Usage) float64 { return float64(u.Received) })
	}
	e.Metrics.Tree = cube.NewTree(slices.Repeat([]cube.ID{cube.None}, len(e.Metrics.List)))
	return e, nil
}

// unify gives an experiment the call paths that the locations use, and returns the rows of each.
func (x *Index) unify(e *cube.Experiment, used [][]use) [][]row {
	all, rows := newCallTree(), make([][]row, len(used))
	for location, uses := range used {
		t := x.track(otf2.LocationID(location))
		known := map[callID]callID{}
		for _, u := range uses {
			var missing []callID
			for at := u.call; at != root && known[at] == root; at = t.calls[at].parent {
				missing = append(missing, at)
			}
			for _, id := range slices.Backward(missing) {
				c := call{parent: known[t.calls[id].parent], region: t.calls[id].region, level: 1}
				if known[id] = *all.slot(c.parent, c.region, false); known[id] == root {
					known[id] = all.add(c)
				}
			}
			rows[location] = append(rows[location], row{cube.ID(known[u.call] - 1), u.Usage})
		}
	}
	var parents []cube.ID
	for _, c := range all.calls[1:] {
		parents = append(parents, cube.ID(c.parent-1))
	}
	position, parents := cube.DepthFirst(parents)
	regions, placed := make([]cube.ID, len(parents)), map[otf2.RegionID]cube.ID{}
	for id, c := range all.calls[1:] {
		if _, known := placed[c.region]; !known {
			placed[c.region], e.Regions = cube.ID(len(e.Regions)), append(e.Regions, waits.Region(x.Regions[c.region]))
		}
		regions[position[id]] = placed[c.region]
	}
	for _, own := range rows {
		for i := range own {
			own[i].call = position[own[i].call]
		}
	}
	e.Calls = cube.NewCalls(parents, regions)
	return rows
}
