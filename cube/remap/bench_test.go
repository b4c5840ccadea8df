package remap_test

import (
	"os"
	"path/filepath"
	"testing"

	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/load"
	"cubist/cube/remap"
)

// forShapes runs a benchmark on each profile in the folder that CUBIST_SHAPES names.
func forShapes(b *testing.B, run func(b *testing.B, path string)) {
	folder := os.Getenv("CUBIST_SHAPES")
	if folder == "" {
		b.Skip("set CUBIST_SHAPES to a folder of large profiles")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.cubex"))
	for _, path := range paths {
		b.Run(filepath.Base(path), func(b *testing.B) { run(b, path) })
	}
}

// firstPage does what the metric tree needs with Time and Execution expanded.
func firstPage(b *testing.B, path string) *cube.Experiment {
	stored, err := load.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	e, err := remap.Apply(stored)
	if err != nil {
		b.Fatal(err)
	}
	for _, id := range e.Metrics.Visible() {
		parent := e.Metrics.Parent[id]
		shown := parent == cube.None || parent == e.Metrics.Find("time") || parent == e.Metrics.Find("execution")
		if shown && !remap.IsZero(e, id) {
			if _, err := e.Select(e.Metrics.Whole(id)).Total(); err != nil {
				b.Fatal(err)
			}
		}
	}
	return e
}

func BenchmarkFirstPage(b *testing.B) {
	forShapes(b, func(b *testing.B, path string) {
		for b.Loop() {
			_ = firstPage(b, path).Close()
		}
	})
}

// BenchmarkFirstClick selects a metric that has not been shown before, and fills the other two panes.
func BenchmarkFirstClick(b *testing.B) {
	defined := []cubepl.Definition{
		{Name: "ratio", Expression: "metric::time() / metric::visits()"},
		{Name: "cells", Expression: "metric::time() / metric::visits()", Type: cube.PrederivedExclusive},
	}
	forShapes(b, func(b *testing.B, path string) {
		for _, name := range []string{
			"min_time", "mpi", "comp", "omp_idle_threads", "imbalance", "imbalance_above", "imbalance_below_bypass", "ratio",
			"cells",
		} {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					e, err := cubepl.Define(firstPage(b, path), defined...)
					if err != nil {
						b.Fatal(err)
					}
					b.StartTimer()
					fillPanes(b, e, name)
					b.StopTimer()
					_ = e.Close()
					b.StartTimer()
				}
			})
		}
	})
}

func fillPanes(b *testing.B, e *cube.Experiment, metric string) {
	selection := e.Select(e.Metrics.Whole(e.Metrics.Find(metric)))
	for _, query := range []func(cube.Selection) (*cube.Series, error){e.ByCall, e.ByLocation} {
		series, err := query(selection)
		if err != nil {
			b.Fatal(err)
		}
		series.Numbers()
	}
}
