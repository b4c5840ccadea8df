package advice

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/names"
)

// maxEvidence is how many call paths the evidence selects, which keeps a link to it short.
const maxEvidence = 12

func (s *search) finding(l *loss) *Finding {
	about := subject{search: s, loss: l, first: l.calls[0]}
	f := &Finding{Rule: l.rule.name, Seconds: l.seconds, Severity: l.seconds / s.total, Confidence: l.rule.confidence}
	f.Loss = &Evidence{Metric: cmp.Or(l.metric, s.metricAt[about.first]), Calls: l.calls[:min(len(l.calls), maxEvidence)]}
	about.who = s.losers(f.Loss)
	if f.Loss.Locations = about.who; l.top != cube.None && len(l.calls) > maxEvidence {
		f.Loss.Calls, f.Loss.Inclusive = []cube.ID{l.top}, true
	}
	f.Main = s.describe(f.Loss, false)
	if c := l.cause; c != nil {
		f.Cause = s.describe(&Evidence{
			Metric: cmp.Or(c.metric, s.metricAt[c.lead]), Calls: []cube.ID{c.call}, Inclusive: c.spread, Locations: c.culprits,
		}, c.threads)
		// Where nothing tells the functions apart, the call that waits says more about the place than the root does.
		if l.rule.atCause && (c.spread || !s.isUnresolved(c.call)) {
			f.Main = f.Cause
		}
	}
	f.Title, f.Brief, f.Advice = about.say(l.rule.title), about.say(l.rule.brief), about.say(l.rule.advice)
	if f.Doubt = cmp.Or(s.doubt(f.Loss), s.doubt(f.Cause)); f.Doubt != "" {
		f.Confidence = max(Low, f.Confidence-1)
	}
	f.Key = s.keyOf(f)
	return f
}

func (s *search) describe(e *Evidence, threads bool) *Evidence {
	e.What, e.Path, e.Who = s.metricTitle(e.Metric), names.Path(s.Path(e.Calls[0])), s.locations(e.Locations, threads)
	return e
}

// losers returns the ranks that have most of an MPI loss, if they are not the great majority.
func (s *search) losers(e *Evidence) arrow.Set {
	if len(s.masters) < 2 || s.kinds[e.Calls[0]]&(communicating|startup|files) == 0 {
		return nil
	}
	byRank := s.byRank(e.Metric, s.terms(e.Calls, false))
	limit := slices.Max(byRank) / 4
	losers := those(s.masters, byRank, func(v float64) bool { return v > limit })
	if 4*losers.Len() > 3*len(s.masters) {
		return nil
	}
	return losers
}

// doubt says why the times of some evidence are less sure than measured ones, or returns "".
func (s *search) doubt(e *Evidence) string {
	if e == nil {
		return ""
	}
	// An estimate for a callee also decides what remains for its caller.
	call, estimated := e.Calls[0], s.overThreads("estimated_time")
	switch {
	case s.below(estimated, call) > s.below(s.own, call)/10:
		return "its times are estimated from some of the visits"
	case s.region(call).Paradigm == "sampling":
		return "its times are estimated from samples"
	}
	return ""
}

// keyOf goes by names, since the call paths of a running experiment are numbered afresh in each state.
func (s *search) keyOf(f *Finding) string {
	hash := fnv.New32a()
	fmt.Fprint(hash, strings.Join(s.Path(f.Main.Calls[0]), "\x00"))
	key := fmt.Sprintf("%s.%08x", f.Rule, hash.Sum32())
	if s.keys[key]++; s.keys[key] > 1 {
		return fmt.Sprintf("%s.%d", key, s.keys[key])
	}
	return key
}
