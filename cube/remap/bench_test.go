package remap_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/remap"
	"cubist/cube/stats"
)

// forShapes runs a benchmark on each profile in the folder that CUBIST_SHAPES names: as it is, and as if every other
// function that main calls were a parallel region.
func forShapes(b *testing.B, run func(b *testing.B, open func(*testing.B) *cube.Experiment)) {
	folder := os.Getenv("CUBIST_SHAPES")
	if folder == "" {
		b.Skip("set CUBIST_SHAPES to a folder of large profiles")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.cubex"))
	for _, path := range paths {
		b.Run(filepath.Base(path)+"/mpi", func(b *testing.B) {
			run(b, func(b *testing.B) *cube.Experiment { return open(b, path) })
		})
		b.Run(filepath.Base(path)+"/hybrid", func(b *testing.B) {
			run(b, func(b *testing.B) *cube.Experiment {
				e := open(b, path)
				for i, call := range slices.Collect(e.Calls.Children(0)) {
					if i%2 == 0 {
						e.Regions[e.Calls.Region[call]] = cube.Region{Name: "!$omp parallel @a.c:1", Paradigm: "openmp"}
					}
				}
				return e
			})
		})
	}
}

// firstPage does what the metric tree needs with Time and Execution expanded.
func firstPage(b *testing.B, stored *cube.Experiment) *cube.Experiment {
	e := apply(b, stored)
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
	forShapes(b, func(b *testing.B, open func(*testing.B) *cube.Experiment) {
		for b.Loop() {
			e := firstPage(b, open(b))
			b.StopTimer()
			_ = e.Close()
			b.StartTimer()
		}
	})
}

var defined = []cubepl.Definition{
	{Name: "ratio", Expression: "metric::time() / metric::visits()"},
	{Name: "cells", Expression: "metric::time() / metric::visits()", Type: cube.PrederivedExclusive},
	{Name: "root", Expression: "sqrt(metric::time() * metric::visits())", Type: cube.PrederivedExclusive},
	{Name: "power", Expression: "metric::time() ^ 3", Type: cube.PrederivedExclusive},
	{Name: "log", Expression: "log(metric::time())", Type: cube.PrederivedExclusive},
	{
		Name: "threshold", Type: cube.PrederivedExclusive,
		Expression: "{ if (metric::time() > 0.01) { ${t} = metric::time(); }; return ${t}; }",
	},
}

// BenchmarkFirstClick selects a metric that has not been shown before, and fills the other two panes.
func BenchmarkFirstClick(b *testing.B) {
	forShapes(b, func(b *testing.B, open func(*testing.B) *cube.Experiment) {
		for _, name := range []string{
			"min_time", "mpi", "comp", "omp_idle_threads", "imbalance", "imbalance_above", "imbalance_below_bypass", "ratio",
			"cells", "root", "power", "log", "threshold",
		} {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					e, err := cubepl.Define(firstPage(b, open(b)), defined...)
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

// BenchmarkClick selects another call path, or another region of the flat profile, and fills the system pane.
func BenchmarkClick(b *testing.B) {
	forShapes(b, func(b *testing.B, open func(*testing.B) *cube.Experiment) {
		e, err := cubepl.Define(firstPage(b, open(b)), defined...)
		if err != nil {
			b.Fatal(err)
		}
		flat := e.Flat(cube.Scope{})
		selections := map[string]func(n int32) []arrow.Term{
			"call": func(n int32) []arrow.Term { return []arrow.Term{e.Calls.Term(n%e.Calls.Len(), n%3 == 0)} },
			"region": func(n int32) []arrow.Term {
				return flat.Terms(arrow.SetOf(cube.FlatItem(e.Calls.Region[n%e.Calls.Len()], cube.FlatInclusive)))
			},
		}
		for _, name := range []string{"time", "visits", "min_time", "comp", "imbalance", "ratio", "cells"} {
			for _, by := range []string{"call", "region"} {
				b.Run(name+"/"+by, func(b *testing.B) {
					selection := e.Select(e.Metrics.Whole(e.Metrics.Find(name)))
					for n := int32(1); b.Loop(); n++ {
						selection.Calls = selections[by](n)
						series, err := e.ByLocation(selection)
						if err != nil {
							b.Fatal(err)
						}
						stats.Summarize(series.Numbers())
						series.Map(len(e.System.Nodes), e.System.PerNode).Numbers()
					}
				})
			}
		}
	})
}
