package tau

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cubist/arrow"
	"cubist/cube"
)

// A path is what the name of a timer's row means.
type path struct {
	frames  []cube.ID // the regions of the timers, the innermost last; TAU may have dropped the outermost
	sampled []cube.ID // the sampled frames inside the innermost timer

	placed bool    // some thread has a share of it
	call   cube.ID // in the call tree
}

// alone reports whether the row is a flat one, which sums all paths that lead to its region.
func (p *path) alone() bool { return len(p.frames)+len(p.sampled) == 1 }

func (p *path) region() cube.ID {
	if len(p.sampled) > 0 {
		return p.sampled[len(p.sampled)-1]
	}
	return p.frames[len(p.frames)-1]
}

// paths parses each name once, however many threads have it.
type paths struct {
	regions
	all        []*path
	bySpelling map[string]*path // nil for a row that only repeats others
	byFrames   map[[2]string]*path
}

func newPaths() *paths {
	return &paths{byName: map[string]cube.ID{}, bySpelling: map[string]*path{}, byFrames: map[[2]string]*path{}}
}

func key(frames []cube.ID) string {
	var k []byte
	for _, region := range frames {
		k = binary.AppendUvarint(k, uint64(region))
	}
	return string(k)
}

// split cuts a path into its frames. The spaces tell its arrows from those of C++, as in "operator<=>".
func split(name string) []string { return strings.Split(name, " => ") }

var parameter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[ <.*> = <.*> \]`) })

// of returns the path of a row, or nil if the row only repeats others.
func (p *paths) of(t *timer) *path {
	found, ok := p.bySpelling[t.name]
	if !ok {
		found = p.parse(t)
		p.bySpelling[t.name] = found
	}
	return found
}

func (p *paths) parse(t *timer) *path {
	if strings.Contains(t.groups, "TAU_PARAM") || parameter().MatchString(t.name) ||
		strings.Contains(t.name, "[CALLSITE]") {
		return nil
	}
	var parsed path
	names := split(t.name)
	for i, name := range names {
		switch mark, timer, _ := strings.Cut(strings.TrimSpace(name), " "); {
		case mark == "[SAMPLE]" || mark == "[UNWIND]" && i < len(names)-1:
			parsed.sampled = append(parsed.sampled, p.find(name))
		case mark != "[CONTEXT]" && mark != "[SUMMARY]" && mark != "[UNWIND]":
			parsed.frames = append(parsed.frames, p.find(name))
		case i == len(names)-1: // a sum of the samples below it
			return nil
		case mark == "[CONTEXT]" && i == 0:
			parsed.frames = append(parsed.frames, p.find(timer))
		}
	}
	if parsed.alone() {
		p.classify(parsed.region(), t.groups)
	}
	k := [2]string{key(parsed.frames), key(parsed.sampled)}
	if p.byFrames[k] == nil {
		p.byFrames[k], p.all = &parsed, append(p.all, &parsed)
	}
	return p.byFrames[k]
}

// timed returns the row of timers with the given frames, or nil.
func (p *paths) timed(frames []cube.ID) *path { return p.byFrames[[2]string{key(frames), ""}] }

// A share is the part of a thread's measurement that belongs to one call path.
type share struct {
	*path
	calls, exclusive, inclusive float64
}

// shares turns the rows of a sheet into shares that do not overlap. A flat row keeps what the paths to its region
// leave over, which are the calls from no other timer.
func (p *paths) shares(timers []timer) []share {
	shares := make([]share, 0, len(timers))
	flat := make(map[cube.ID]int, len(timers)) // by region
	for i := range timers {
		t := &timers[i]
		row := p.of(t)
		if row == nil {
			continue
		}
		if at, repeated := flat[row.region()]; repeated && row.alone() {
			shares[at].add(share{row, t.calls, t.exclusive, t.inclusive}, 1)
			continue
		}
		if row.alone() {
			flat[row.region()] = len(shares)
		}
		shares = append(shares, share{row, t.calls, t.exclusive, t.inclusive})
	}
	reached := make([]bool, len(shares))
	for _, s := range shares {
		if at, ok := flat[s.region()]; ok && !s.alone() {
			shares[at].add(s, -1)
			reached[at] = true
		}
	}
	// TAU prints rounded times, so only the calls can tell whether anything is left. Averaged profiles round those too.
	const noCall = 1e-3
	for at := range shares {
		if s := &shares[at]; reached[at] && s.calls < noCall {
			s.path = nil
		}
	}
	return slices.DeleteFunc(shares, func(s share) bool { return s.path == nil })
}

func (s *share) add(other share, weight float64) {
	s.calls = arrow.Sum.Combine(s.calls, other.calls, weight)
	s.exclusive = arrow.Sum.Combine(s.exclusive, other.exclusive, weight)
	s.inclusive = arrow.Sum.Combine(s.inclusive, other.inclusive, weight)
}
