package waits

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/algebra"
	"cubist/cube/cells"
	"cubist/cube/cubex"
	"cubist/cube/load"
	"cubist/measure/otf2"
)

// superseded names the metrics of a profile that would contradict the analysis.
var superseded = []string{"bytes_received", "estimated_time"}

// MergeProfile adds the counters and the description of the run from the profile beside the trace, if there is one.
// What stands in the way becomes a remark, since the report is whole without them.
func (r *Report) MergeProfile(trace *otf2.Trace) {
	profile, err := cubex.Open(filepath.Join(filepath.Dir(trace.Anchor), load.Profile[0]))
	if err == nil {
		defer profile.Close()
		err = arrow.Guard(func() error { return r.merge(profile, trace.IsPartial()) })
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.Evidence.Remarks = append(r.Evidence.Remarks, "Left out: the profile's counters, as "+err.Error()+".")
	}
}

func (r *Report) merge(profile *cube.Experiment, partial bool) error {
	counters := slices.DeleteFunc(slices.Clone(profile.Metrics.List), func(m *cube.Metric) bool {
		return m.Type.Derived() || m.Void || m.Kind != cube.Int && m.Kind != cube.Float ||
			slices.Contains(superseded, m.Name) ||
			slices.ContainsFunc(definitions[:], func(d definition) bool { return d.name == m.Name })
	})
	union, places := algebra.Align(r.Experiment, profile)
	calls := placesIn(places[0].Calls, places[1].Calls, union.Calls.Len(), union.Calls.Parent)
	locations := placesIn(places[0].Locations, places[1].Locations, cube.ID(len(union.System.Locations)), nil)
	var obstacle error
	if partial {
		obstacle = errors.New("they cover more of the run than the trace")
	} else if slices.Contains(locations, cube.None) {
		obstacle = errors.New("it has locations that the trace lacks")
	}
	if obstacle != nil && len(counters) > 0 {
		return obstacle
	} else if obstacle != nil {
		return nil
	}

	r.Traffic = slices.Clone(profile.Traffic)
	r.Attrs = append(r.Attrs, slices.DeleteFunc(slices.Clone(profile.Attrs), func(a cube.Attr) bool { return a.Key == "Creator" })...)
	scratch := make([]float64, len(locations))
	for _, m := range counters {
		read, values := cells.Of(m.Values, m.Kind), cube.NewSparse(m.Kind)
		for call, to := range calls[:profile.Calls.Tasks] {
			row, err := read(profile.Calls.Slot(cube.ID(call), false), 0, scratch)
			if err != nil {
				return err
			}
			for l, value := range row {
				values.Add(max(to, 0), locations[l], value)
			}
		}
		stored := values.Stored(&r.Calls, len(r.System.Locations))
		r.Metrics = cube.Metrics{Tree: cube.NewTree(append(r.Metrics.Parent, cube.None)), List: append(r.Metrics.List, &cube.Metric{
			Name: m.Name, Title: m.Title, Unit: m.Unit, URL: m.URL, Description: m.Description,
			Type: cube.Exclusive, Kind: stored.Kind, Values: stored,
		})}
	}
	return nil
}

// placesIn returns the report's item for each of the profile's, given the places of both in their union. What the trace
// lacks, such as a function that was throttled, counts for its parent.
func placesIn(report, profile []cube.ID, size cube.ID, parents []cube.ID) []cube.ID {
	inReport := slices.Repeat([]cube.ID{cube.None}, int(size))
	for id, place := range report {
		inReport[place] = cube.ID(id)
	}
	for place, parent := range parents {
		if inReport[place] == cube.None && parent != cube.None {
			inReport[place] = inReport[parent]
		}
	}
	found := make([]cube.ID, len(profile))
	for id, place := range profile {
		found[id] = inReport[place]
	}
	return found
}
