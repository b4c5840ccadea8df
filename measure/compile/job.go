package compile

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A job is what a command line asks of the compiler.
type job struct {
	hasInput      bool // without any, it is a question such as --version
	hasSource     bool // in a language that can be instrumented
	hasLinkable   bool // anything but a header to precompile
	preprocesses  bool // and does nothing else
	stopsEarly    bool // before linking
	hasDebugLevel bool
	otherTarget   bool
}

func (j job) links() bool { return j.hasLinkable && !j.stopsEarly && !j.preprocesses }

var (
	// These options have their value in the next word.
	withValue = strings.Fields(`-o -x -I -L -D -U -J -B -A -T -e -u -z -MF -MT -MQ -MJ -include -imacros -isystem
		-iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -imultilib -include-pch
		-Xlinker -Xassembler -Xpreprocessor -Xclang -mllvm -target -arch -aux-info -dumpbase -dumpbase-ext -dumpdir
		-wrapper -specs -rpath --param --sysroot --config --output --serialize-diagnostics -fintrinsic-modules-path`)
	sourceExtensions = strings.Fields(`.c .i .cc .cp .cxx .cpp .c++ .ii .cppm .ixx .cu .hip .m .mm
		.f .for .ftn .fpp .f77 .f90 .f95 .f03 .f08`)
	headerExtensions = strings.Fields(".h .hh .hp .hxx .hpp .h++ .tcc")
	debugLevel       = regexp.MustCompile(`^-g(gdb|lldb)?\d?$|^-g(dwarf(-\d)?|line-tables-only|mlt)$`)
)

func readJob(args []string) (j job) {
	language := "none"
	for i := 0; i < len(args); i++ {
		option, value := args[i], ""
		if slices.Contains(withValue, option) {
			if i++; i == len(args) {
				return job{} // the option would take an added word for its value
			}
			value = args[i]
		}
		switch {
		case option == "-" || !strings.HasPrefix(option, "-"):
			j.addInput(option, language)
		case strings.HasPrefix(option, "-l") && option != "-link-info" && option != "-link_info":
			j.hasInput, j.hasLinkable = true, true
		case strings.HasPrefix(option, "-x") && !strings.HasPrefix(option, "-xH"): // not Intel's -xHost
			language = option[len("-x"):] + value
		case option == "-E" || option == "-M" || option == "-MM":
			j.preprocesses = true
		case slices.Contains([]string{"-c", "-S", "-fsyntax-only", "--precompile", "--analyze"}, option):
			j.stopsEarly = true
		case debugLevel.MatchString(option):
			j.hasDebugLevel = true
		case slices.Contains([]string{"-m16", "-m32", "-mx32", "-m64"}, option):
			j.otherTarget = option != "-m64"
		case option == "-target" || strings.HasPrefix(option, "--target="):
			j.otherTarget = !ownTarget.MatchString(value + strings.TrimPrefix(option[len("-target"):], "t="))
		}
	}
	return j
}

func (j *job) addInput(file, language string) {
	extension := strings.ToLower(filepath.Ext(file))
	isHeader := slices.Contains(headerExtensions, extension)
	isSource := slices.Contains(sourceExtensions, extension) || file == "-"
	if language != "none" {
		isHeader, isSource = strings.HasSuffix(language, "-header"), !strings.HasPrefix(language, "assembler")
	}
	j.hasInput = true
	j.hasSource = j.hasSource || isSource || isHeader
	j.hasLinkable = j.hasLinkable || !isHeader
}
