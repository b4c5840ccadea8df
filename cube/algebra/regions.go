package algebra

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"cubist/cube"
)

// An identity is what stays of a region when its program is edited and built again.
type identity struct {
	stem       string // the name without positions
	file       string // as the first input that has the file calls it
	positional bool   // the name tells regions apart by where they are, as with OpenMP constructs
	line       int    // where it begins
}

// positions finds what compilers and profilers put into a name that changes with the line or the build.
var positions = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`(?:[^\s@({<]*/)?([^\s@({</]+\.\w+):(\d+)(?::\d+)?`, // !$omp for @heat.c:51, and (lambda at /a/b.cpp:3:5)
		`\[\{(?:[^}]*/)?([^}/]*)\} *\{(\d+)[^\]]*\]`,        // TAU's [{heat.c} {3,1}-{7,1}]
		`__omp_offloading_[0-9a-f]+_[0-9a-f]+(_\w+)_l(\d+)`, // Clang's kernels
		`(@)0x[0-9a-f]+()`,           // constructs of which OMPT has no line
		`(_INTERNAL)_?[0-9a-f]{8}()`, // nvcc's hash of a path
	}, "|"))
})

func identify(r *cube.Region, files map[string]string) identity {
	id := identity{stem: r.Name, file: r.File, line: r.Begin}
	if known, ok := files[r.File]; ok {
		id.file = known
	}
	if r.Paradigm == "mpi" { // its file is a pseudo module, or the profiler's wrapper
		id.file = ""
	}
	has := func(mark string) bool { return strings.Contains(r.Name, mark) }
	if !strings.ContainsAny(r.Name, ".@{") && !has("_INTERNAL") && !has("__omp") { // spare most names the search
		return id
	}
	id.stem = positions().ReplaceAllStringFunc(r.Name, func(position string) (kept string) {
		groups := positions().FindStringSubmatch(position)
		for i := 1; i < len(groups); i += 2 {
			kept += groups[i]
			if line, err := strconv.Atoi(groups[i+1]); err == nil {
				if id.positional = true; id.line < 0 {
					id.line = line
				}
			}
		}
		return kept
	})
	return id
}

func filesOf(regions []cube.Region) (files []string) {
	for i := range regions {
		if file := regions[i].File; file != "" && (files == nil || file != files[len(files)-1]) {
			files = append(files, file)
		}
	}
	return files
}

// isProgram reports whether the region of a root may be named after the executable.
func isProgram(r *cube.Region) bool { return r.Role == "artificial" || r.File == "" }
