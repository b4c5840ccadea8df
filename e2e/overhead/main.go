// Command overhead times programs with and without measurement, and prints what measuring adds as a Markdown table.
// It takes the folder that holds overhead.c and heat.c, and needs mpicc and mpirun.
package main

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const rounds = 5

// A comparison is two command lines, and how to read a figure from a run.
type comparison struct {
	name, plain, measured, unit string
	figure                      func(output string, elapsed time.Duration) float64
}

func printed(output string, _ time.Duration) float64 {
	words := strings.Fields(output)
	nanoseconds, _ := strconv.ParseFloat(words[len(words)-1], 64)
	return nanoseconds
}

func milliseconds(_ string, elapsed time.Duration) float64 { return 1000 * elapsed.Seconds() }

var comparisons = []comparison{
	{"Function call", "./plain calls 20000000", "cubist run ./instrumented calls 20000000", "ns", printed},
	{"Function call, `--exact`", "./plain calls 4000000", "cubist run --exact ./instrumented calls 4000000", "ns", printed},
	{"Ping-pong", "mpirun -n 2 ./plain pingpong 200000", "cubist run mpirun -n 2 ./plain pingpong 200000", "ns", printed},
	{"Parallel region", "./plain parallel 100000", "cubist run ./plain parallel 100000", "ns", printed},
	{"Barrier", "./plain barrier 300000", "cubist run ./plain barrier 300000", "ns", printed},
	{
		"`heat 1024 4000` on 2 ranks", "OMP_NUM_THREADS=1 mpirun -n 2 ./heat 1024 4000",
		"OMP_NUM_THREADS=1 cubist run mpirun -n 2 ./heat-instrumented 1024 4000", "ms", milliseconds,
	},
	{"Start and end", "/bin/true", "cubist run /bin/true", "ms", milliseconds},
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: overhead PROGRAMS")
		os.Exit(2)
	}
	if err := benchmark(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "overhead:", err)
		os.Exit(1)
	}
}

func benchmark(programs string) error {
	dir, err := os.MkdirTemp("", "cubist-overhead")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if programs, err = filepath.Abs(programs); err != nil {
		return err
	}
	if output, err := exec.Command("go", "build", "-o", dir, "cubist/cmd/cubist").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	shell := func(line string) (string, time.Duration, error) {
		cmd := exec.Command("sh", "-ec", line)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "PATH="+dir+":"+os.Getenv("PATH"), "PROGRAMS="+programs, "OMP_NUM_THREADS=2")
		start := time.Now()
		output, err := cmd.Output()
		if err != nil {
			return "", 0, fmt.Errorf("%s: %w", line, err)
		}
		return string(output), time.Since(start), nil
	}
	if _, _, err := shell(`mpicc -O2 -fopenmp "$PROGRAMS/overhead.c" -o plain
		mpicc -O2 -fopenmp "$PROGRAMS/heat.c" -o heat
		cubist cc mpicc -O2 -fopenmp "$PROGRAMS/overhead.c" -o instrumented
		cubist cc mpicc -O2 -fopenmp "$PROGRAMS/heat.c" -o heat-instrumented`); err != nil {
		return err
	}
	fmt.Println("| Operation | Unmeasured | Added |\n| --- | --: | --: |")
	for _, c := range comparisons {
		best := [2]float64{math.Inf(1), math.Inf(1)}
		// The two take turns, so that both meet the same load.
		for round := range 2 * rounds {
			output, elapsed, err := shell([]string{c.plain, c.measured}[round%2])
			if err != nil {
				return err
			}
			best[round%2] = min(best[round%2], c.figure(output, elapsed))
		}
		fmt.Printf("| %s | %.1f %s | %.1f %[3]s |\n", c.name, best[0], c.unit, best[1]-best[0])
	}
	return nil
}
