package tracing

import (
	"fmt"
	"strconv"

	"cubist/cube/text"
	"cubist/measure/otf2"
)

// The properties that cubist adds to an anchor, beside [otf2.PartialProperty].
const (
	// Between these seconds of a partial trace, it has all that happened.
	FromProperty, ToProperty = "CUBIST::FROM", "CUBIST::TO"
	// StalledProperty has the seconds for which threads have waited for their collectors, if any have.
	StalledProperty = "CUBIST::STALLED"
)

func (a *assembly) setProperties() {
	from, to, ending := a.Clock.Start, a.Clock.End, Complete
	gaps, stalled, missing := false, otf2.Time(0), 0
	for _, m := range a.members {
		if m.isMissing() {
			missing++
			continue
		}
		if m.From > m.Started {
			from = max(from, m.clock.correct(m.From))
		}
		if end := m.clock.correct(m.To); m.Ending != Complete && (ending == Complete || end < to) {
			to, ending = end, m.Ending
		}
		gaps, stalled = gaps || m.Gaps, stalled+m.Stalled
	}
	seconds := func(ticks otf2.Time) string { return strconv.FormatFloat(a.Clock.Seconds(ticks), 'f', 9, 64) }
	partial := from > a.Clock.Start || ending != Complete || missing > 0
	a.Properties = map[string]string{}
	for _, events := range []string{"MPI_COMMUNICATION", "THREAD_FORK_JOIN_EVENT", "THREAD_CREATE_WAIT_EVENT", "THREAD_LOCK_EVENT"} {
		a.Properties["OTF2::"+events+"_COMPLETE"] = strconv.FormatBool(!gaps && !partial)
	}
	if stalled > 0 {
		a.Properties[StalledProperty] = seconds(stalled)
	}
	if !partial {
		return
	}
	from, to = min(from, to)-a.Clock.Start, to-a.Clock.Start
	a.Properties[otf2.PartialProperty], a.Properties[FromProperty], a.Properties[ToProperty] = "true", seconds(from), seconds(to)
	a.Description = fmt.Sprintf("It covers the run from %s to %s",
		text.Readable(a.Clock.Seconds(from), "sec"), text.Readable(a.Clock.Seconds(to), "sec"))
	if ending != Complete {
		a.Description += ", when " + string(ending)
	}
	if missing > 0 {
		a.Description += ", and lacks " + text.Count(missing, "rank", "ranks")
	}
	a.Description += "."
}

// Summary describes an experiment directory's trace in a sentence or two.
func Summary(dir string) (lines []string) {
	t, err := otf2.Open(Anchor(dir))
	if err != nil {
		return []string{"There is no trace: " + err.Error()}
	}
	events := 0
	for _, l := range t.Locations {
		events += int(l.Events)
	}
	lines = []string{fmt.Sprintf("The trace has %s.", text.Count(events, "event", "events"))}
	if t.Description != "" {
		lines[0] += " " + t.Description
	}
	const notable = 0.01
	stalled, _ := strconv.ParseFloat(t.Properties[StalledProperty], 64)
	if stalled > notable*t.Clock.Seconds(t.Clock.End-t.Clock.Start)*float64(len(t.Processes)) {
		lines = append(lines, fmt.Sprintf(
			"Threads waited %s for it to be written; a filter from cubist score would spare that.", text.Readable(stalled, "sec")))
	}
	return lines
}
