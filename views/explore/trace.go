package explore

import (
	"net/url"

	"cubist/measure/waits"
	"cubist/views/view"
)

// Traced is the Surroundings of an experiment that may have a trace.
type Traced interface {
	// Timeline returns its address, or "" if there is no trace.
	Timeline() string
	// During returns the profile of a part of the trace.
	During(view.Interval) (*Profile, error)
}

// A Link leads to another page.
type Link struct{ Text, URL string }

// during returns the profile of an interval. If there is none, it says why and returns the whole, and no interval.
func (s *Session) during(interval view.Interval, whole *Profile) (*Profile, view.Interval) {
	traced, ok := s.around.(Traced)
	switch {
	case !ok || len(s.whole.runs) > 0:
		return whole, view.Interval{}
	case interval == s.view.During:
		return s.profile, interval
	}
	profile, err := traced.During(interval)
	if s.fail(err); err != nil {
		return whole, view.Interval{}
	}
	return profile, interval
}

// leaveInterval keeps only the metrics, since the whole run numbers its calls differently.
func (s *Session) leaveInterval(Action) {
	basis := s.view.Basis
	basis.During = view.Interval{}
	now, _ := url.ParseQuery(s.view.Query(nil, &s.e.Metrics))                                  // it is well formed
	_ = s.enter(basis, url.Values{"metric": now["metric"], "metric.open": now["metric.open"]}) // a metric may be gone
}

// timelineLink leads from a wait state to its worst instances in the selected calls, and from an interval to itself.
func (s *Session) timelineLink(axis view.Axis) Link {
	traced, ok := s.around.(Traced)
	if !ok || axis == view.System || traced.Timeline() == "" {
		return Link{}
	}
	if during := s.view.During; during != (view.Interval{}) && axis == view.Metrics {
		return Link{"In the timeline", traced.Timeline() + "?zoom=" + during.String()}
	}
	if s.e.Metrics.Len() == 0 || !waits.HasInstances(s.e.Metrics.List[s.metric()].Name) {
		return Link{}
	}
	query := url.Values{"tab": {"waits"}, "metric": {s.e.Metrics.List[s.metric()].Name}}
	if axis == view.Calls {
		spot := s.spot()
		if query["path"] = spot.CallPath; spot.Region != "" {
			query.Set("region", spot.Region)
		} else if spot.CallPath == nil {
			return Link{}
		}
	}
	return Link{"Worst instances", traced.Timeline() + "?" + query.Encode()}
}
