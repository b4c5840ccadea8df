//go:build linux

// Command overhead times programs with and without measurement, and prints what measuring adds as a Markdown table.
// It takes the folder that holds overhead.c and heat.c, and needs Open MPI, gcc, clang and LAMMPS with its examples.
// With scorep on the PATH it adds a column for Score-P.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
)

func main() {
	pattern := flag.String("rows", "", "print only the rows whose names match this `REGEXP`, in any case")
	rounds := flag.Int("rounds", 5, "how often each command runs")
	dir := flag.String("dir", "", "build and run in this `FOLDER`, and keep the programs for the next time")
	flag.Parse()
	wanted, err := regexp.Compile("(?i)" + *pattern)
	if flag.NArg() != 1 || err != nil || *rounds < 1 {
		fmt.Fprintln(os.Stderr, "usage: overhead [-rows REGEXP] [-rounds N] [-dir FOLDER] PROGRAMS")
		os.Exit(2)
	}
	if err := benchmark(flag.Arg(0), *dir, wanted, *rounds); err != nil {
		fmt.Fprintln(os.Stderr, "overhead:", err)
		os.Exit(1)
	}
}

func benchmark(programs, dir string, wanted *regexp.Regexp, rounds int) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "cubist-overhead"); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
	}
	b, err := newBench(programs, dir)
	if err != nil {
		return err
	}
	fmt.Println("| Measure | Unmeasured | cubist adds | Score-P adds | Collector |\n| --- | --: | --: | --: | --: |")
	for _, r := range rows {
		if wanted.MatchString(r.name) {
			if err := b.compare(r, rounds); err != nil {
				return err
			}
		}
	}
	if wanted.MatchString(lagRow) {
		return b.lag()
	}
	return nil
}

// compare prints a row. Its commands take turns and each round gives one difference, so that all meet the same load.
func (b *bench) compare(r row, rounds int) error {
	tools := []tool{none, cubist}
	if b.hasScoreP && !r.alone {
		tools = append(tools, scoreP)
	}
	var plain, seconds, megabytes []float64
	added := map[tool][]float64{}
	for round := range rounds {
		for _, t := range tools {
			o, err := b.run(r, t)
			if err != nil {
				return err
			}
			if t == none {
				plain = append(plain, r.figure(o))
			} else if added[t] = append(added[t], r.figure(o)-plain[round]); t == cubist {
				seconds, megabytes = append(seconds, o.collectorTime.Seconds()), append(megabytes, o.collectorMegabytes)
			}
		}
	}
	cell := func(t tool) string {
		if added[t] == nil {
			return ""
		} else if r.watched {
			return fmt.Sprintf("%.0f %s (%.1f%%)", median(added[t]), r.unit, 100*median(added[t])/median(plain))
		}
		return fmt.Sprintf("%.1f %s", median(added[t]), r.unit)
	}
	collector := ""
	if median(seconds) > 0 {
		collector = fmt.Sprintf("%.0f ms, %.0f MB", 1000*median(seconds), median(megabytes))
	}
	fmt.Printf("| %s | %.1f %s | %s | %s | %s |\n", r.name, median(plain), r.unit, cell(cubist), cell(scoreP), collector)
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
