package stats_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"cubist/cube/stats"
)

func TestSummaryPassesOverUndefinedValues(t *testing.T) {
	got := stats.Summarize([]float64{math.NaN(), 5, 1, math.Inf(1), 1, 5})
	if want := (stats.Summary{Count: 4, Min: 1, Mean: 3, Max: 5, Lowest: 2, Highest: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBinsHoldEveryDefinedValue(t *testing.T) {
	for _, c := range []struct {
		values []float64
		want   []int
	}{
		{[]float64{0, 0.9, 1, 3.5, 4, math.NaN()}, []int{2, 1, 0, 2}},
		{[]float64{7, 7, 7}, []int{3, 0, 0, 0}},
	} {
		if got := stats.NewBins(stats.Summarize(c.values), 4).Count(c.values); !slices.Equal(got, c.want) {
			t.Errorf("%v: got %v, want %v", c.values, got, c.want)
		}
	}
}

func TestBoxNamesTheFarthestOutliers(t *testing.T) {
	b := stats.NewBox([]float64{100, 1, 2, 3, 4, 5, 6, -200, 50, math.NaN()}, 2)
	got := []float64{b.LowWhisker, b.Q1, b.Median, b.Q3, b.HighWhisker}
	if !slices.Equal(got, []float64{1, 2, 4, 6, 6}) || b.Outliers != 3 || !slices.Equal(b.Farthest, []int{7, 0}) {
		t.Errorf("got %+v", b)
	}
	if empty := stats.NewBox([]float64{math.NaN()}, 2); empty.Count != 0 || empty.Outliers != 0 {
		t.Errorf("got %+v for no value", empty)
	}
}

func TestQuartilesAgreeWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() float64{
		"uniform":      random.Float64,
		"few values":   func() float64 { return float64(random.IntN(3)) },
		"a long tail":  func() float64 { return math.Exp(600 * random.Float64()) },
		"last digits":  func() float64 { return 1 + float64(random.IntN(4))*0x1p-52 },
		"the smallest": func() float64 { return float64(random.IntN(4)) * math.SmallestNonzeroFloat64 },
	} {
		for _, n := range []int{1, 2, 5, 1024, 1025, 20_002} {
			values := make([]float64, n)
			for i := range values {
				values[i] = draw()
			}
			b, sorted := stats.NewBox(append(values, math.NaN()), 0), slices.Sorted(slices.Values(values))
			for i, got := range []float64{b.Q1, b.Median, b.Q3} {
				at := float64((n-1)*(i+1)) / 4
				low, high := sorted[int(at)], sorted[int(math.Ceil(at))]
				if want := low + (high-low)*(4*(at-math.Floor(at)))/4; got != want {
					t.Errorf("%s, %d values: quartile %d is %v, want %v", name, n, i+1, got, want)
				}
			}
		}
	}
}
