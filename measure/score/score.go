// Package score estimates what measuring each region of a profile costs, and chooses regions to filter.
package score

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/measure/filter"
)

// The types of the program's own regions, under Score-P's names. Other regions have that of their paradigm.
const (
	leadsOn = "COM" // some call path leads from it to MPI, OpenMP or the like
	plain   = "USR"
)

var paradigmTypes = map[string]string{"openmp": "OMP", "measurement": "TOOL"}

// Amounts are summed over all locations.
type Amounts struct {
	Visits  float64
	Seconds float64 // exclusive
	Cost    float64 // the seconds that measuring adds
	Bytes   float64 // in a trace
}

func (a *Amounts) add(b Amounts) {
	*a = Amounts{a.Visits + b.Visits, a.Seconds + b.Seconds, a.Cost + b.Cost, a.Bytes + b.Bytes}
}

// A Row is the score of one region.
type Row struct {
	*cube.Region
	Amounts
	Type string
	id   cube.ID
}

// A Score has a row for each region that was called, the largest in a trace first.
type Score struct {
	Rows  []Row
	Total Amounts

	e      *cube.Experiment
	flat   *cube.Flat
	visits cube.Selection
}

// Of scores an experiment, which must stay open while the score is used.
func Of(e *cube.Experiment) (*Score, error) {
	visitsID, timeID := metricNamed(e, "visits"), metricNamed(e, "time")
	if visitsID == cube.None {
		return nil, errors.New("the profile has no metric named visits, which a score is worked out from")
	}
	s := &Score{e: e, flat: e.Flat(cube.Scope{}), visits: e.Select(e.Metrics.Whole(visitsID))}
	visits, err := s.byRegion(visitsID)
	if err != nil {
		return nil, err
	}
	seconds, err := s.byRegion(timeID)
	if err != nil {
		return nil, err
	}
	for id, kind := range types(e) {
		if region := cube.ID(id); s.flat.Called[id] {
			row := Row{Region: &e.Regions[id], Type: kind, id: region}
			row.Visits, row.Seconds = visits(region, cube.FlatExclusive), seconds(region, cube.FlatExclusive)
			row.Cost = row.Visits * visitCost(row, seconds(region, cube.FlatInclusive))
			row.Bytes = row.Visits * visitBytes(row.Region)
			s.Rows = append(s.Rows, row)
			s.Total.add(row.Amounts)
		}
	}
	slices.SortStableFunc(s.Rows, func(a, b Row) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return s, nil
}

// metricNamed ignores case, in which producers differ.
func metricNamed(e *cube.Experiment, name string) cube.ID {
	hasName := func(m *cube.Metric) bool { return strings.EqualFold(m.Name, name) }
	return cube.ID(slices.IndexFunc(e.Metrics.List, hasName))
}

// byRegion returns a metric's flat profile. What is missing or undefined is 0.
func (s *Score) byRegion(metric cube.ID) (func(cube.ID, cube.FlatPart) float64, error) {
	if metric == cube.None {
		return func(cube.ID, cube.FlatPart) float64 { return 0 }, nil
	}
	byCall, err := s.e.ByCall(s.e.Select(s.e.Metrics.Whole(metric)))
	if err != nil {
		return nil, err
	}
	numbers := s.flat.Of(byCall).Numbers()
	return func(region cube.ID, part cube.FlatPart) float64 {
		if v := numbers[cube.FlatItem(region, part)]; v > 0 {
			return v
		}
		return 0
	}, nil
}

// types returns the type of each region.
func types(e *cube.Experiment) []string {
	types := make([]string, len(e.Regions))
	for id := range e.Regions {
		if r := &e.Regions[id]; filter.Applies(r) {
			types[id] = plain
		} else {
			types[id] = cmp.Or(paradigmTypes[r.Paradigm], strings.ToUpper(r.Paradigm))
		}
	}
	leads := make([]bool, e.Calls.Len())
	for call, parent := range slices.Backward(e.Calls.Parent) {
		region := e.Calls.Region[call]
		if leads[call] && types[region] == plain {
			types[region] = leadsOn
		}
		r := &e.Regions[region]
		if parent != cube.None && (leads[call] || !filter.Applies(r) && r.Paradigm != "measurement") {
			leads[parent] = true
		}
	}
	return types
}

// Suggestion returns the regions that are worth filtering, by Score-P's rule: they lead to no communication, make up a
// hundredth of the trace, and take less than a microsecond per visit.
func (s *Score) Suggestion() (regions []*cube.Region) {
	for _, row := range s.Rows {
		if row.Type == plain && row.Bytes >= s.Total.Bytes/100 && row.Seconds < row.Visits*1e-6 {
			regions = append(regions, row.Region)
		}
	}
	return regions
}

// LargestProcess returns the most bytes that one process would write to a trace under a filter.
func (s *Score) LargestProcess(f *filter.Filter) (float64, error) {
	itemsBySize := map[float64][]cube.ID{}
	for _, row := range s.Rows {
		if size := visitBytes(row.Region); !f.Excludes(row.Region) {
			itemsBySize[size] = append(itemsBySize[size], cube.FlatItem(row.id, cube.FlatExclusive))
		}
	}
	byProcess, largest := make([]float64, len(s.e.System.Nodes)), 0.0
	for size, items := range itemsBySize {
		selection := s.visits
		selection.Calls = s.flat.Terms(arrow.SetOf(items...))
		byLocation, err := s.e.ByLocation(selection)
		if err != nil {
			return 0, err
		}
		for location, visits := range byLocation.Numbers() {
			if group := s.e.System.Locations[location].Group; visits > 0 {
				byProcess[group] += size * visits
				largest = max(largest, byProcess[group])
			}
		}
	}
	return largest, nil
}
