package algebra

import (
	"fmt"
	"math"
	"strings"

	"cubist/cube"
	"cubist/cube/text"
)

// A Share is how many of an input's items another input has too.
type Share struct{ Matched, All int }

func (s Share) describe(one, many string) string {
	return text.Whole(s.Matched) + " of " + text.Count(s.All, one, many)
}

// A Match says how much of an input lines up with at least one other.
type Match struct {
	Name                      string
	Calls, Locations, Metrics Share
	// Time is the part of the input's time that its matched call paths take, or NaN if it has no time.
	Time float64
	// Alone names the visible metrics that no other input has.
	Alone []string
}

func (m Match) String() string {
	calls := m.Calls.describe("call path", "call paths")
	if m.Calls.Matched < m.Calls.All && !math.IsNaN(m.Time) {
		calls += fmt.Sprintf(" (%s of its time)", text.Percent(100*m.Time))
	}
	line := fmt.Sprintf("%s: matched %s, %s and %s", m.Name, calls,
		m.Locations.describe("location", "locations"), m.Metrics.describe("metric", "metrics"))
	const mostNames = 4
	if len(m.Alone) > mostNames {
		return fmt.Sprintf("%s; only it has %s and %d more",
			line, strings.Join(m.Alone[:mostNames], ", "), len(m.Alone)-mostNames)
	} else if len(m.Alone) > 0 {
		return line + "; only it has " + strings.Join(m.Alone, ", ")
	}
	return line
}

// matchesOf reports on each input, and fails for one that has nothing in common with the others.
func matchesOf(result *cube.Experiment, inputs []*operand, needsSharedMetric bool) ([]Match, error) {
	callOwners, locationOwners := make([]int32, result.Calls.Len()), make([]int32, len(result.System.Locations))
	metricOwners := map[string]int{}
	for _, in := range inputs {
		for _, call := range in.callTo {
			callOwners[call]++
		}
		for _, location := range in.locationTo {
			locationOwners[location]++
		}
		for _, m := range in.Metrics.List {
			metricOwners[m.Name]++
		}
	}
	matches := make([]Match, len(inputs))
	for i, in := range inputs {
		m := &matches[i]
		m.Name, m.Calls, m.Locations = in.Name, shareOf(in.callTo, callOwners), shareOf(in.locationTo, locationOwners)
		visible := in.Metrics.Visible()
		for _, id := range visible {
			if name := in.Metrics.List[id].Name; metricOwners[name] == 1 {
				m.Alone = append(m.Alone, name)
			}
		}
		m.Metrics = Share{len(visible) - len(m.Alone), len(visible)}
		matched := func(call cube.ID) bool { return callOwners[in.callTo[call]] > 1 }
		if !in.sharesCode(matched) {
			return nil, fmt.Errorf("%s: none of its call paths matches one of %s, so it seems to be another program",
				in.Name, othersOf(inputs, i))
		}
		if needsSharedMetric && m.Metrics.Matched == 0 {
			return nil, fmt.Errorf("%s: none of its metrics matches one of %s; merge combines different metrics",
				in.Name, othersOf(inputs, i))
		}
		var err error
		if m.Time, err = in.timeShare(m.Calls, matched); err != nil {
			return nil, err
		}
	}
	return matches, nil
}

func shareOf(to []cube.ID, owners []int32) Share {
	share := Share{All: len(to)}
	for _, id := range to {
		if owners[id] > 1 {
			share.Matched++
		}
	}
	return share
}

func othersOf(inputs []*operand, i int) string {
	if len(inputs) == 2 {
		return inputs[1-i].Name
	}
	return "the other profiles"
}

// sharesCode reports whether more matched than the frames that a profiler adds to every program.
func (in *operand) sharesCode(matched func(call cube.ID) bool) bool {
	onlyFrames, some := true, false
	for call, region := range in.Calls.Region {
		isFrame := in.Regions[region].Role == "artificial"
		if onlyFrames = onlyFrames && isFrame; matched(cube.ID(call)) {
			if some = true; !isFrame {
				return true
			}
		}
	}
	return onlyFrames && some
}

func (in *operand) timeShare(calls Share, matched func(call cube.ID) bool) (float64, error) {
	id := in.Metrics.Find("time")
	if id == cube.None {
		return cube.Undefined, nil
	}
	if calls.Matched == calls.All {
		return 1, nil
	}
	series, err := in.ByCall(in.Select(in.Metrics.Whole(id)))
	if err != nil {
		return 0, err
	}
	var part, whole float64
	for call, own := range series.Numbers()[:in.Calls.Tasks] {
		if whole += math.Abs(own); matched(cube.ID(call)) {
			part += math.Abs(own)
		}
	}
	return part / whole, nil
}
