package chart

import (
	"strings"
	"testing"
	"time"
)

func TestAxesNameRoundValues(t *testing.T) {
	start := time.Date(2026, time.November, 2, 9, 20, 0, 0, time.Local)
	for want, axis := range map[string]Axis{
		"0, 100 s, 200 s, 300 s":                 Linear(0, 269, "sec"),
		"-500 ms, 0, 500 ms, 1 s, 1.5 s":         Linear(-0.2, 1.3, "sec"),
		"100 ms, 1 s, 10 s, 100 s, 1,000 s":      Logarithmic(0.13, 186, 10, "sec"),
		"1×, 2×, 4×, 8×":                         Logarithmic(1, 8, 2, "×"),
		"Nov 2 09:20":                            Dates(start, start),
		"Nov 2 10:00, Nov 2 11:00, Nov 2 12:00":  Dates(start, start.Add(3*time.Hour)),
		"Nov 3, Nov 4, Nov 5":                    Dates(start, start.AddDate(0, 0, 3)),
		"Dec 2026, Jan 2027, Feb 2027, Mar 2027": Dates(start, start.AddDate(0, 4, 10)),
	} {
		var labels []string
		for _, tick := range axis.Ticks {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, ", "); got != want {
			t.Errorf("the ticks are %s, want %s", got, want)
		}
	}
}
