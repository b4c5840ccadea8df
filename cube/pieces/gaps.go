package pieces

import (
	"fmt"
	"slices"
	"strings"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/text"
)

// The run metadata that lists every rank of each kind of gap, as in "2-3,8". The sentence names only a few.
const (
	killedKey  = "Killed ranks"
	lostKey    = "Ranks measured in part"
	missingKey = "Missing ranks"
)

// markIncomplete says where the unfinished processes were, and what the profile lacks.
func (a *assembly) markIncomplete(missing arrow.Set) {
	var killed, lost []Member
	stopped := cube.NewSparse(cube.Int)
	for i, m := range a.members {
		switch m.State {
		case Finished:
			continue
		case Killed:
			killed = append(killed, m)
		default:
			lost = append(lost, m)
		}
		for thread, t := range m.Threads {
			if t.At != cube.None {
				stopped.Add(a.shareOf[m.Piece].callOf[t.At], a.location[i][thread], 1)
			}
		}
	}
	a.addMetric(Metric{
		StoppedMetric, "Where it stopped", "occ", "The threads that were in this call when the profile was taken", Count,
	}, stopped.Stored(&a.Calls, len(a.System.Locations)))

	unfinished, all := len(killed)+len(lost)+missing.Len(), len(a.members)+missing.Len()
	reason := fmt.Sprintf("%d of %d processes did not reach their end", unfinished, all)
	if len(killed) == 0 && unfinished < all { // they may well have
		reason = fmt.Sprintf("%d of %d processes were not measured to their end", unfinished, all)
	}
	var gaps []string
	note := func(key string, ranks arrow.Set, gap string) {
		if len(ranks) > 0 && ranks.Len() < all {
			gaps, a.Attrs = append(gaps, gap), append(a.Attrs, cube.Attr{Key: key, Value: text.Ranges(ranks, "-", ",")})
		}
	}
	if len(killed) > 0 {
		note(killedKey, ranksOf(killed), "killed: "+Name(killed))
	}
	if len(lost) > 0 {
		note(lostKey, ranksOf(lost), fmt.Sprintf("last heard after %s: %s", text.Readable(Longest(lost), "sec"), Name(lost)))
	}
	if note(missingKey, missing, "never heard: "+text.Numbered("rank", missing)); gaps != nil {
		reason += " (" + strings.Join(gaps, "; ") + ")"
	}
	a.Attrs = append(a.Attrs, cube.Attr{Key: IncompleteKey, Value: reason})
}

// ranksOf leaves out the processes that no launcher has numbered.
func ranksOf(members []Member) arrow.Set {
	var ranks []int32
	for _, m := range members {
		if m.Ranks > 0 {
			ranks = append(ranks, int32(m.Rank))
		}
	}
	return arrow.SetOf(ranks...)
}

// Name tells the user which some processes are, as in "ranks 4–7 on n02".
func Name(members []Member) string {
	var hosts []string
	for _, m := range members {
		hosts = append(hosts, m.Host)
	}
	slices.Sort(hosts)
	who := text.Count(len(members), "process", "processes")
	if ranks := ranksOf(members); len(ranks) > 0 {
		who = text.Numbered("rank", ranks)
	}
	return who + " on " + listHosts(slices.Compact(hosts))
}

// Longest returns the seconds of the process that has run longest.
func Longest(members []Member) (seconds float64) {
	for _, m := range members {
		seconds = max(seconds, m.Seconds)
	}
	return seconds
}
