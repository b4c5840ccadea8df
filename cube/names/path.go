package names

import (
	"slices"
	"strings"
)

// Path writes a call path for people, without the middle of a long one.
func Path(regions []string) string {
	const head, tail = 1, 5
	path := slices.Clone(regions)
	if len(path) > head+tail+1 {
		path = slices.Replace(path, head, len(path)-tail, "…")
	}
	for i, name := range path {
		path[i] = Short(name)
	}
	return strings.Join(path, " › ")
}
