package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

// timeDecoding writes the large traces that a folder lacks, and times reading all events of each.
func (o *options) timeDecoding(dir string) error {
	fmt.Printf("| Trace | Events | `otf2-print --silent` | One core | %d cores |\n| --- | --- | --- | --- | --- |\n", runtime.GOMAXPROCS(0))
	for _, name := range slices.Sorted(maps.Keys(otf2test.Shapes)) {
		if !o.only.MatchString(name) {
			continue
		}
		anchor, err := traceOfShape(filepath.Join(dir, name), otf2test.Shapes[name])
		if err != nil {
			return err
		}
		var events atomic.Int64
		var times []any
		for _, read := range []func() error{
			func() error { return exec.Command("otf2-print", "--silent", anchor).Run() },
			func() error { return decode(anchor, 1, &events) },
			func() error { return decode(anchor, runtime.GOMAXPROCS(0), &events) },
		} {
			times = append(times, o.best(read))
		}
		fmt.Printf("| %s | %.1f M ", name, float64(events.Load())/1e6)
		fmt.Printf("| %s | %s | %s |\n", times...)
	}
	return nil
}

func (o *options) best(work func() error) string {
	var times []time.Duration
	for range o.runs {
		start := time.Now()
		if err := work(); err != nil {
			return "failed: " + err.Error()
		}
		times = append(times, time.Since(start))
	}
	return fmt.Sprintf("%.3f s", slices.Min(times).Seconds())
}

func traceOfShape(dir string, shape otf2test.Shape) (anchor string, err error) {
	if anchor, err = otf2.Find(dir); err == nil {
		return anchor, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	return otf2test.Generate(dir, shape)
}

func decode(anchor string, cores int, events *atomic.Int64) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	trace, err := otf2.Open(anchor)
	if err != nil {
		return err
	}
	events.Store(0)
	return trace.Each(context.Background(), cores, func(r *otf2.Reader) error {
		n := int64(0)
		for r.Next() != nil {
			n++
		}
		events.Add(n)
		return r.Err()
	})
}
