// Package filter says what a measurement leaves out: regions, by Score-P's filter files, and time outside a window.
package filter

import (
	"slices"

	"cubist/cube"
)

// A Filter holds the rules of a filter file. The nil filter excludes nothing.
type Filter struct {
	files, regions rules
}

type rule struct {
	pattern           string
	excludes, mangled bool
}

type rules []rule

// exclude lets the last rule that matches decide.
func (rs rules) exclude(name, mangled string) bool {
	for _, r := range slices.Backward(rs) {
		subject := name
		if r.mangled && mangled != "" {
			subject = mangled
		}
		if match(r.pattern, subject) {
			return r.excludes
		}
	}
	return false
}

// Applies reports whether a filter can drop a region: it is the program's own code, and not that of MPI, OpenMP or the
// like. Older profiles, and TAU's, name no paradigm for that.
func Applies(r *cube.Region) bool {
	return slices.Contains([]string{"compiler", "user", "sampling", "libwrap", "unknown", ""}, r.Paradigm)
}

// Excludes reports whether the filter drops a region.
func (f *Filter) Excludes(r *cube.Region) bool {
	if f == nil || !Applies(r) {
		return false
	}
	return r.File != "" && f.files.exclude(r.File, "") || f.regions.exclude(r.Name, r.MangledName)
}
