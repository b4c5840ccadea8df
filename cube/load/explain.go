package load

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const needed = "a .cubex or .cube file, or TAU's profile.N.C.T files, MULTI__ folders or tauprofile.xml"

// lookalikes are files that people take for a profile, with the way to get one.
var lookalikes = []struct{ pattern, what, remedy string }{
	{"*.otf2", "an OTF2 trace", "run cubist analyze on it, or measure with SCOREP_ENABLE_PROFILING=true"},
	{"tautrace.*", "a TAU trace", "run with TAU_PROFILE=1"},
	{"*.trc", "a TAU trace", "run with TAU_PROFILE=1"},
	{"*.ppk", "a packed ParaProf profile", "unpack it with paraprof --dump"},
	{"dump*.*.*.*", "TAU's intermediate dumps", "rename one set of them to profile.N.C.T"},
	{"gmon.out", "a gprof profile", "measure with Score-P or TAU"},
	{"perf.data", "a perf recording", "measure with Score-P or TAU"},
	{"scorep.cfg", "the settings of a Score-P run", "the run ended early, or had profiling switched off"},
}

// explainDirectory says what a directory without a profile holds, and what it would need.
func explainDirectory(dir string, entries []fs.DirEntry) string {
	if len(entries) == 0 {
		return "the directory is empty; it needs " + needed
	}
	for _, l := range lookalikes {
		for _, entry := range entries {
			if matches, _ := path.Match(l.pattern, entry.Name()); matches {
				return fmt.Sprintf("the directory holds %s (%s) and no profile; %s. It needs %s",
					l.what, entry.Name(), l.remedy, needed)
			}
		}
	}
	const searched, listed = 100, 3
	for _, entry := range entries[:min(len(entries), searched)] {
		if !entry.IsDir() {
			continue
		}
		inner := filepath.Join(dir, entry.Name())
		if inside, err := os.ReadDir(inner); err == nil && Profile.Reports(inside) != nil {
			return "the directory holds other experiments and no profile of its own; name one, such as " + inner
		}
	}
	var names []string
	for _, entry := range entries[:min(len(entries), listed)] {
		names = append(names, entry.Name())
	}
	found := strings.Join(names, ", ")
	if len(entries) > listed {
		found += fmt.Sprintf(" and %d more", len(entries)-listed)
	}
	return fmt.Sprintf("the directory holds %s, but no profile; it needs %s", found, needed)
}
