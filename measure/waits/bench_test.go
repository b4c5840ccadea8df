package waits

import (
	"cmp"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

// BenchmarkAnalyze keeps its traces in $CUBIST_TRACES, if that is set.
func BenchmarkAnalyze(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(otf2test.Shapes)) {
		b.Run(name, func(b *testing.B) {
			dir := filepath.Join(cmp.Or(os.Getenv("CUBIST_TRACES"), b.TempDir()), name)
			if _, err := otf2.Find(dir); err != nil {
				if _, err := otf2test.Generate(dir, otf2test.Shapes[name]); err != nil {
					b.Fatal(err)
				}
			}
			events := int64(0)
			for b.Loop() {
				trace, err := otf2.Open(dir)
				if err != nil {
					b.Fatal(err)
				}
				report, err := Analyze(b.Context(), trace, Options{})
				if err != nil {
					b.Fatal(err)
				}
				if err := report.Write(io.Discard); err != nil {
					b.Fatal(err)
				}
				events += report.Events
			}
			b.ReportMetric(float64(events)/1e6/b.Elapsed().Seconds(), "Mevents/s")
		})
	}
}
