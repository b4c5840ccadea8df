package timeline_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/load"
	"cubist/measure/otf2"
	"cubist/measure/timeline"
)

// cells returns the exclusive values of a metric that are not zero, by call path and location.
func cells(t *testing.T, e *cube.Experiment, metric string) map[string]float64 {
	values, paths := map[string]float64{}, make([]string, e.Calls.Len())
	for call := range e.Calls.Len() {
		if paths[call] = e.Regions[e.Calls.Region[call]].Name; e.Calls.Parent[call] != cube.None {
			paths[call] = paths[e.Calls.Parent[call]] + "/" + paths[call]
		}
		selection := e.Select(e.Metrics.Whole(e.Metrics.Find(metric)))
		selection.Calls = append(selection.Calls[:0:0], e.Calls.Term(call, false))
		series, err := e.ByLocation(selection)
		if err != nil {
			t.Fatal(err)
		}
		for id, value := range series.Numbers() {
			if at := e.System.Locations[id]; value != 0 {
				values[fmt.Sprint(paths[call], " on ", e.System.Nodes[at.Group].Rank, ".", at.Rank)] += value
			}
		}
	}
	return values
}

// Score-P wrote the profile beside each trace, from the same timestamps.
func TestTheProfileOfAWholeTraceIsScorePs(t *testing.T) {
	for _, name := range []string{"measured/heat-hybrid", "measured/waits", "measured/omp-waits", "traces/message-tags"} {
		t.Run(name, func(t *testing.T) {
			dir := cubetest.Corpus(t, name)
			trace, err := otf2.Open(dir)
			if err != nil {
				t.Fatal(err)
			}
			x, whole := index(t, trace)
			got, err := x.Profile(t.Context(), timeline.Part{From: whole.From, To: whole.To + 1, Last: otf2.LocationID(len(x.Locations))})
			if err != nil {
				t.Fatal(err)
			}
			want, err := load.Open(filepath.Join(dir, "profile.cubex"))
			if err != nil {
				t.Fatal(err)
			}
			defer want.Close()
			// The trace's clock is corrected for drift, and the profile's is not.
			for metric, tolerance := range map[string]float64{"visits": 0, "bytes_sent": 0, "bytes_received": 0, "time": 1e-5} {
				if want.Metrics.Find(metric) == cube.None {
					continue
				}
				own := cells(t, got, metric)
				for cell, value := range cells(t, want, metric) {
					if math.Abs(own[cell]-value) > tolerance {
						t.Errorf("%s of %s is %g, want %g", metric, cell, own[cell], value)
					}
					delete(own, cell)
				}
				if len(own) > 0 {
					t.Errorf("%s is also in %v", metric, own)
				}
			}
		})
	}
}

func TestEveryTraceOfTheCorpusAnswersAllQueries(t *testing.T) {
	anchors, _ := filepath.Glob(filepath.Join(cubetest.Corpus(t), "*", "*", "*"+otf2.Extension))
	if len(anchors) == 0 {
		t.Fatal(os.ErrNotExist)
	}
	for _, anchor := range anchors {
		trace, err := otf2.Open(anchor)
		if err != nil {
			t.Fatal(err)
		}
		x, whole := index(t, trace)
		if askAll(t, x); whole.Problems != nil || x.Depth(0) == 0 {
			t.Errorf("%s is %d deep, with the problems %v", anchor, x.Depth(0), whole.Problems)
		}
	}
}
