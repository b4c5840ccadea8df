package compile

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

// A family is a set of compilers that take the same flags.
type family struct {
	banner     *regexp.Regexp
	instrument []string // after inlining
	lines      string   // the least debug information that has files and lines
	// atLink says that link-time optimization needs the flags again.
	atLink bool
}

var families = []*family{
	{
		banner: regexp.MustCompile(`(?m)^gcc version `),
		// Without the last, a function that is called last would seem to be called by its caller's caller.
		instrument: []string{"-fprofile", "-mfentry", "-minstrument-return=call", "-fno-optimize-sibling-calls"},
		lines:      "-g1", atLink: true,
	},
	{
		banner:     regexp.MustCompile(`\bclang version `),
		instrument: []string{"-finstrument-functions-after-inlining"},
		lines:      "-gline-tables-only",
	},
}

func (f *family) flags(j job, o Options) (flags []string) {
	if !j.hasSource && (!f.atLink || !j.links()) {
		return nil // clang warns of flags that it has no use for
	}
	if !o.NoFunctions {
		flags = append(flags, f.instrument...)
	}
	if !j.hasDebugLevel {
		flags = append(flags, f.lines)
	}
	return flags
}

type compiler struct {
	*family     // nil if unknown
	otherTarget bool
}

var (
	targetLine = regexp.MustCompile(`(?m)^Target: (.*)`)
	ownTarget  = regexp.MustCompile(`^x86_64-.*linux`)
	// MPICH's wrappers take these to choose the compiler.
	choosesCompiler = regexp.MustCompile(`^-(cc|cxx|CC|fc|f77|f90)=`)
	launchers       = []string{"ccache", "sccache", "distcc", "icecc"}
)

// splitDriver parts the words that decide which compiler runs from that compiler's arguments.
func splitDriver(command []string) (driver, args []string) {
	for i, word := range command {
		launched := i == 1 && slices.Contains(launchers, filepath.Base(command[0]))
		if i == 0 || launched || choosesCompiler.MatchString(word) {
			driver = append(driver, word)
		} else {
			args = append(args, word)
		}
	}
	return driver, args
}

// identify asks a compiler what it is, since names such as cc and mpicc do not tell.
func identify(ctx context.Context, driver []string) (c compiler) {
	cmd := exec.CommandContext(ctx, driver[0], slices.Concat(driver[1:], []string{"-###"})...)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	banner, _ := cmd.CombinedOutput() // one that fails is unknown
	if at := slices.IndexFunc(families, func(f *family) bool { return f.banner.Match(banner) }); at >= 0 {
		c.family = families[at]
	}
	target := targetLine.FindSubmatch(banner)
	c.otherTarget = target != nil && !ownTarget.Match(target[1])
	return c
}
