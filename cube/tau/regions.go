package tau

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"cubist/cube"
	"cubist/cube/internal/markup"
)

const throttledMark = "[THROTTLED]"

// regions makes one region of all spellings of a timer's name.
type regions struct {
	list   []cube.Region
	byName map[string]cube.ID
}

// tidy collapses runs of spaces, as TAU's own tools do.
func tidy(name string) string {
	return strings.Join(strings.Fields(markup.Unicode(strings.ReplaceAll(name, throttledMark, ""))), " ")
}

func (r *regions) find(spelling string) cube.ID {
	name := tidy(spelling)
	id, ok := r.byName[name]
	if !ok {
		id = cube.ID(len(r.list))
		r.byName[name], r.list = id, append(r.list, newRegion(name))
	}
	if strings.Contains(spelling, throttledMark) {
		r.list[id].Description = "TAU switched this timer off after many short calls; later ones count for the caller."
	}
	return id
}

// position matches the end of "f() C [{f.c} {3,1}-{7,1}]" and of "[SAMPLE] f [{f.c} {12}]".
var position = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[\{([^{}]*)\} \{(\d{1,9})[^{}]*\}(?:-\{(\d{1,9})[^{}]*\})?\]$`)
})

func newRegion(name string) cube.Region {
	r := cube.Region{Name: name, MangledName: name, Paradigm: "user", Role: "function", Begin: -1, End: -1}
	if match := position().FindStringSubmatch(name); match != nil {
		r.File = match[1]
		if r.Begin, _ = strconv.Atoi(match[2]); r.Begin == 0 {
			r.Begin = -1
		}
		if end, _ := strconv.Atoi(match[3]); end > 0 {
			r.End = end
		}
	}
	switch {
	case name == ".TAU application":
		r.Role = "artificial"
	case strings.HasPrefix(name, "[SAMPLE]") || strings.HasPrefix(name, "[UNWIND]"):
		r.Paradigm = "sampling"
	case strings.HasPrefix(name, "Loop:"):
		r.Role = "loop"
	case strings.HasPrefix(name, "MPI_"):
		r.Paradigm, r.File = "mpi", "MPI"
	case strings.HasPrefix(name, "pthread_"):
		r.Paradigm = "pthread"
	}
	return r
}

// classify takes in the groups of a region's own row.
func (r *regions) classify(id cube.ID, groups string) {
	region := &r.list[id]
	for group := range strings.SplitSeq(groups, "|") {
		switch strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(group)), "TAU_") {
		case "MPI":
			region.Paradigm = "mpi"
		case "OPENMP":
			if region.Paradigm = "openmp"; strings.Contains(strings.ToLower(region.Name), "barrier") {
				region.Role = "barrier"
			}
		}
	}
}
