package synth

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"cubist/cube"
)

// DemoSources holds the files that the regions and call sites of the demo name.
//
//go:embed plume
var DemoSources embed.FS

// The demo's line numbers are looked up in its source, so that they cannot go stale. A lookup that fails is a mistake
// in this package, and panics.

var sourceLines = sync.OnceValue(func() map[string][]string {
	lines := map[string][]string{}
	files, _ := fs.Glob(DemoSources, "plume/*.c")
	for _, file := range files {
		text, _ := DemoSources.ReadFile(file)
		lines[file] = strings.Split(strings.ReplaceAll(string(text), "\r", ""), "\n")
	}
	return lines
})

// sourceFunction finds a definition, which starts in the first column and has its braces on lines of their own.
func sourceFunction(name string) cube.Region {
	for file, lines := range sourceLines() {
		for i := 1; i < len(lines); i++ {
			if lines[i] == "{" && strings.Contains(lines[i-1], " "+name+"(") {
				return functionRegion(name, file, i, i+slices.Index(lines[i:], "}")+1)
			}
		}
	}
	panic("synth: the demo's source does not define " + name)
}

// lineOf returns the first line of a region, after the one it begins on, that holds some text.
func lineOf(r *cube.Region, text string) int {
	for i, line := range sourceLines()[r.File][r.Begin:r.End] {
		if strings.Contains(line, text) {
			return r.Begin + i + 1
		}
	}
	panic(fmt.Sprintf("synth: %s does not hold %q", r.Name, text))
}

// sourceLoop returns the three regions that OPARI2 makes of the parallel loop in a function.
func sourceLoop(function *cube.Region) (parallel, loop, barrier cube.Region) {
	begin := lineOf(function, "#pragma omp parallel for")
	end := begin + slices.Index(sourceLines()[function.File][begin:], "    }") + 1
	region := func(construct, role string, begin int) cube.Region {
		name := fmt.Sprintf("!$omp %s @%s:%d", construct, path.Base(function.File), begin)
		r := functionRegion(name, function.File, begin, end)
		r.Paradigm, r.Role = "openmp", role
		return r
	}
	return region("parallel", "parallel", begin), region("for", "loop", begin),
		region("implicit barrier", "implicit barrier", end)
}
