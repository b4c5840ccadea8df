package advice

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/names"
	"cubist/cube/text"
)

// A subject is a loss that is being put into words.
type subject struct {
	*search
	*loss
	first cube.ID   // of the calls
	who   arrow.Set // the locations that lose the most, or nil if most do
}

// phrases has what the placeholders in a rule's texts stand for. Those for what may be unknown bring their own
// leading space or comma.
var phrases = map[string]func(subject) string{
	"where":  func(s subject) string { return s.among(s.place(s.first)) },
	"code":   func(s subject) string { return s.among(s.ownCode(s.first)) },
	"call":   func(s subject) string { return s.name(s.first) },
	"caller": func(s subject) string { return s.name(s.function(s.first)) },
	"on":     func(s subject) string { return prefixed(" on ", s.locations(s.who, false)) },
	"figure": func(s subject) string { return s.figure },

	"count":    func(s subject) string { return count(s.over(s.starts())) },
	"each":     func(s subject) string { return seconds(s.own[s.first] / max(1, s.visits[s.first])) },
	"messages": func(s subject) string { return count(s.exchangeOf(s.first).messages) },
	"size":     func(s subject) string { return volume(s.exchangeOf(s.first).size()) },
	"moving":   subject.moving,
	"access":   func(s subject) string { return volume(s.bytesPerAccess(s.first)) },

	"reason":    subject.reason,
	"because":   func(s subject) string { return prefixed(", because ", s.reason()) },
	"partly":    func(s subject) string { return prefixed(", partly because ", s.reason()) },
	"rebalance": subject.rebalance,
	"caused":    subject.caused,
	"cause":     func(s subject) string { return s.name(s.function(s.cause.lead)) },
	"culprits":  func(s subject) string { return s.locations(s.cause.culprits, s.cause.threads) },
	"node":      func(s subject) string { return s.System.Nodes[s.cause.node].Name },
}

func (s subject) say(template string) string {
	said := os.Expand(template, func(name string) string { return phrases[name](s) })
	if rest, found := strings.CutPrefix(said, "the "); found && strings.HasSuffix(template, ".") {
		return "The " + rest
	}
	return said
}

func prefixed(prefix, phrase string) string {
	if phrase == "" {
		return ""
	}
	return prefix + phrase
}

func count(n float64) string      { return text.Readable(n, "").String() }
func volume(bytes float64) string { return text.Readable(float64(int64(bytes+0.5)), "bytes").String() }

// longer words a ratio of times above 1.
func longer(ratio float64) string {
	if ratio < 1.95 {
		return fmt.Sprintf("%.0f%% longer", 100*(ratio-1))
	}
	return fmt.Sprintf("%.1f times as long", ratio)
}

// starts returns visits by slot, with a parallel region's counted once for its team.
func (s subject) starts() []float64 {
	if s.isFork(s.first) {
		return s.byCall("visits", s.threads.Masters)
	}
	return s.visits
}

func (s subject) over(slots []float64) float64 { return sum(pick(slots, s.calls)) }

// name returns what a call is known by. The own time of a program without instrumentation is all its computation.
func (r *run) name(call cube.ID) string {
	if r.isUnresolved(call) {
		if r.own[call] < r.sum(computing)/2 {
			return "the code outside known functions"
		}
		return "the computation"
	}
	return names.Short(r.region(call).Name)
}

func (r *run) isUnresolved(call cube.ID) bool {
	return r.Calls.Parent[call] == cube.None && r.region(call).Role == "artificial"
}

// function returns the nearest of the program's own functions at or above a call.
func (r *run) function(call cube.ID) cube.ID {
	for r.Calls.Parent[call] != cube.None &&
		(r.kinds[call] != computing || r.region(call).Paradigm == "openmp" || r.IsParameter(call)) {
		call = r.Calls.Parent[call]
	}
	return call
}

// place names a call, and the function that it is in if it is not one itself.
func (r *run) place(call cube.ID) string {
	if in := r.function(call); in != call && !r.isUnresolved(in) {
		return r.name(call) + " in " + r.name(in)
	}
	return r.name(call)
}

// ownCode names a call's own time, so that it is taken neither for its callees' nor for that of its other callers.
func (r *run) ownCode(call cube.ID) string {
	if r.isUnresolved(call) || r.function(call) != call {
		return r.place(call)
	}
	if r.below(r.own, call) > 1.1*r.own[call] {
		return "the code in " + r.name(call) + " itself"
	}
	if r.Calls.Parent[call] == cube.None {
		return r.name(call)
	}
	caller, elsewhere := r.function(r.Calls.Parent[call]), 0.0
	for other, region := range r.Calls.Region[:r.calls] {
		if above := r.Calls.Parent[other]; region == r.Calls.Region[call] && above != cube.None &&
			r.Calls.Region[r.function(above)] != r.Calls.Region[caller] {
			elsewhere += r.own[other]
		}
	}
	if elsewhere > r.own[call]/4 && !r.isUnresolved(caller) {
		return r.name(call) + " in " + r.name(caller)
	}
	return r.name(call)
}

func (s subject) moving() string {
	if x := s.exchangeOf(s.first); x.messages > 0 && x.size() > 1 {
		return " for messages of " + volume(x.size())
	}
	return ""
}

// rebalance puts the real remedy first where a late partner has more work in all, and not only at another time.
func (s subject) rebalance() string {
	c := s.cause
	if c == nil || c.others == nil {
		return ""
	}
	const clearly = 1.1
	if work := s.byLocation(rankWork, s.Calls.Everything()); mean(work, c.culprits) <= clearly*mean(work, c.others) {
		return ""
	}
	return "First move work from " + s.locations(c.culprits, false) + " to the others, or the wait only moves elsewhere. "
}

// among adds to the name of the first place how many others there are.
func (s subject) among(first string) string {
	sites := map[site]bool{}
	for _, l := range append([]*loss{s.loss}, s.others...) {
		for _, call := range l.calls {
			if l == s.loss || l.cause != nil {
				sites[s.siteOf(call)] = true
			}
		}
	}
	if len(sites) == 1 {
		return first
	}
	return fmt.Sprintf("%s (and %s)", first, text.Count(len(sites)-1, "other place", "other places"))
}

func (s subject) reason() string {
	c := s.cause
	if c == nil {
		return ""
	}
	what, who := s.ownCode(c.call), s.locations(c.culprits, c.threads)
	if c.spread {
		what = "the work in " + s.name(c.call)
		if s.isUnresolved(c.call) {
			what = "the work"
		}
		if lead := s.function(c.lead); lead != c.call && !s.isUnresolved(lead) {
			what += ", above all " + s.name(lead) + ","
		}
	}
	const noticeably = 1.02
	switch {
	case c.alone():
		return fmt.Sprintf("%s runs only on %s", what, who)
	case c.own > noticeably*c.usual:
		return fmt.Sprintf("%s takes %s on %s", what, longer(c.own/c.usual), who)
	case c.others == nil:
		return what + " delays each rank in turn"
	}
	return fmt.Sprintf("%s delays %s", what, who)
}

func (s subject) caused() string {
	if s.cause == nil {
		return ""
	}
	by := ", caused by " + s.name(s.function(s.cause.lead))
	if s.cause.others == nil {
		return by
	}
	return by + " on " + s.locations(s.cause.culprits, s.cause.threads)
}

// locations names the ranks of some locations, or the threads of one process.
func (r *run) locations(set arrow.Set, threads bool) string {
	if set == nil {
		return ""
	}
	var numbers []int32
	threads = threads || len(r.masters) == 1
	for id := range set.All() {
		if threads {
			numbers = append(numbers, r.System.Locations[id].Rank)
		} else {
			numbers = append(numbers, r.rankOf(id))
		}
	}
	switch {
	case !threads:
		return text.Numbered("rank", arrow.SetOf(numbers...))
	case len(r.masters) == 1:
		return text.Numbered("thread", arrow.SetOf(numbers...))
	}
	return fmt.Sprintf("%s of rank %d", text.Numbered("thread", arrow.SetOf(numbers...)), r.rankOf(set[0].From))
}

// metricTitle is what the metric pane calls a metric, with the group that makes sense of a title such as "Collective".
func (r *run) metricTitle(name string) string {
	id := r.Metrics.Find(name)
	if id == cube.None {
		return name
	}
	title := r.Metrics.List[id].Title
	for id = r.Metrics.Parent[id]; id != cube.None; id = r.Metrics.Parent[id] {
		if group := r.Metrics.List[id]; slices.Contains([]string{"mpi", "omp_time", "delay"}, group.Name) {
			return title + " (" + group.Title + ")"
		}
	}
	return title
}

// callsByVisits returns the calls of a region, the most visited first.
func (r *run) callsByVisits(region cube.ID) (calls []cube.ID) {
	for call := range r.calls {
		if r.Calls.Region[call] == region {
			calls = append(calls, call)
		}
	}
	slices.SortStableFunc(calls, func(a, b cube.ID) int { return cmp.Compare(r.visits[b], r.visits[a]) })
	return calls
}
