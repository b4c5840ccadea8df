//go:build linux

package main

import (
	"strconv"
	"strings"
)

// A row is one program, and how to read a figure from a run of it.
type row struct {
	name     string
	program  string // one of sources, or else an installed one
	args     string
	flags    string // of `cubist run`
	unit     string
	figure   func(outcome) float64
	ranks    int // 0 for no launcher, and everyCore for one on each
	traced   bool
	written  bool // Score-P keeps its default buffer of 16 MB, in place of one that holds the whole run
	watched  bool // by a viewer
	alone    bool // Score-P has nothing like it
	unlinked bool // cubist's build of it runs without cubist
}

const everyCore = -1

// sources holds how to build each program. Scripts see the programs' folder as $PROGRAMS, and this one's as $OWN.
var sources = map[string]string{
	"overhead":  `mpicc -O2 -fopenmp "$PROGRAMS/overhead.c"`,
	"libomp":    `mpicc -O2 -fopenmp "$PROGRAMS/overhead.c"`,
	"heat":      `mpicc -O2 -fopenmp "$PROGRAMS/heat.c"`,
	"sleeper":   `gcc -fopenmp "$OWN/testdata/sleeper.c"`,
	"templates": `mpicxx -O2 -std=c++17 -DOMPI_SKIP_MPICXX "$OWN/testdata/templates.cpp"`,
}

// lammpsInput makes Debian's example large enough to run for seconds.
const lammpsInput = `sed -e 's/0 10 0 10 0 10/0 20 0 20 0 20/' -e 's/^run.*/run 300/' \
	/usr/share/lammps/examples/melt/in.melt > in.melt`

var rows = []row{
	{name: "Function call, run alone", program: "overhead", args: "calls 8000000", alone: true, unlinked: true},
	{name: "Function call", program: "overhead", args: "calls 1000000"},
	{name: "Function call, `--exact`", program: "overhead", args: "calls 1000000", flags: "--exact"},
	{name: "Ping-pong round trip", program: "overhead", args: "pingpong 30000", ranks: 2},
	{name: "Parallel region", program: "overhead", args: "parallel 20000"},
	{name: "Barrier", program: "overhead", args: "barrier 50000"},
	{name: "Parallel region, libomp", program: "libomp", args: "parallel 20000", alone: true},
	{name: "Barrier, libomp", program: "libomp", args: "barrier 50000", alone: true},
	// Neither tool writes in the best round of these. It falls between two turns of the collector, and before Score-P's flush.
	{name: "Traced function call, `--exact`", program: "overhead", args: "calls 30000", flags: "--exact", traced: true},
	{name: "Traced ping-pong round trip", program: "overhead", args: "pingpong 7000", ranks: 2, traced: true},
	{name: "Traced parallel region", program: "overhead", args: "parallel 7000", traced: true},
	{name: "Traced barrier", program: "overhead", args: "barrier 30000", traced: true},
	// Each round of these makes over 30 MB of events in a process, so both tools write in every round.
	written(row{name: "Written function call", args: "calls 1500000"}),
	written(row{name: "Written ping-pong round trip", args: "pingpong 500000", ranks: 2}),
	written(row{name: "Written parallel region", args: "parallel 200000"}),
	written(row{name: "Written barrier", args: "barrier 750000"}),
	wholeRun(row{name: "Whole run of `heat.c`", program: "heat", args: "1024 6000"}),
	wholeRun(row{name: "Whole run of LAMMPS", program: "lmp", args: "-in in.melt -log none", alone: true}),
	wholeRun(row{name: "Whole run of `templates.cpp`", program: "templates", args: "200"}),
	{name: "Start and end", program: "/bin/true", unit: "ms", figure: milliseconds, alone: true},
	{name: "Memory per rank", program: "templates", args: "10", unit: "MB", ranks: everyCore},
}

func init() {
	for i := range rows {
		if rows[i].figure == nil {
			rows[i].figure = printed
		}
		if rows[i].unit == "" {
			rows[i].unit = "ns"
		}
	}
}

func written(r row) row {
	r.program, r.flags, r.traced, r.written = "overhead", "--exact", true, true
	return r
}

func wholeRun(r row) row {
	r.unit, r.figure, r.ranks, r.watched = "ms", milliseconds, everyCore, true
	return r
}

// printed reads the last word of the output.
func printed(o outcome) float64 {
	output := strings.TrimSpace(o.output)
	figure, _ := strconv.ParseFloat(output[strings.LastIndex(output, " ")+1:], 64)
	return figure
}

func milliseconds(o outcome) float64 { return 1000 * o.elapsed.Seconds() }
